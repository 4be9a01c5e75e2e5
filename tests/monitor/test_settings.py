import re
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mine_mm.errors import UserError
from mine_mm.monitor.addresses import Address
from mine_mm.monitor.settings import read_site, site_of_sources

SITE = """\
cameras:
  皮带 1:
    source: rtsp://admin:${BELT}@127.0.0.1:8554/live?password=hunter2
    models: [workers, exports/smoke]
    zones: {crusher: [[0, 0.5], [0.4, 0.5], [0.4, 1]]}
    rate: 2
"""


@settings(derandomize=True, max_examples=200, suppress_health_check=list(HealthCheck))
@given(st.text('a1@:/#?& 井[]!', max_size=6), st.booleans())
def test_any_password_reaches_the_camera_and_is_never_shown(monkeypatch, start, from_variable):
    password = f'{start}hunter2{"%41" * from_variable}'
    monkeypatch.setenv('SECRET', password)
    try:
        address = Address.parse(f'rtsp://me:{"${SECRET}" if from_variable else password}@127.0.0.1:1/a', ['rtsp'])
    except UserError as error:
        assert start[0] == '1' and not from_variable and 'hunter2' not in str(error)  # it reads as a port
    else:
        assert unquote(urlsplit(address.url).password) == password
        assert repr(address) == "Address(shown='rtsp://127.0.0.1:1')"


@settings(derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.text('a1@:/#?&=+%${} 井', min_size=1), st.sampled_from(['https://${HOST}', '${BASE}']))
def test_any_token_arrives_as_it_is(monkeypatch, token, start):
    for name, value in dict(TOKEN=token, HOST='127.0.0.1:1', BASE='https://127.0.0.1:1').items():
        monkeypatch.setenv(name, value)
    url = urlsplit(Address.parse(start + '/hook/${TOKEN}?token=${TOKEN}&b=1', ['https']).url)
    assert (url.netloc, unquote(url.path)) == ('127.0.0.1:1', f'/hook/{token}')
    assert parse_qs(url.query) == dict(token=[token], b=['1'])


def test_names_stay_as_they_were_typed(tmp_path):
    names = ['1.1', '1.10', '1', '01', '0x1', '1.0', 'on', 'yes', 'null', '12:30', '750', '2027-01-05']
    zones = ', '.join(f'{name} : [[0, 0], [1, 0], [1, 1]]' for name in names)
    shared = (
        f'&all {{source: 0, models: 1.10, rate: 2, skip_still: no, classes: {{head: [01, no]}}, zones: {{{zones}}}}}'
    )
    lines = [f'  {name}: {{<<: {"*all" if number else shared}, rate: 2.50}}' for number, name in enumerate(names)]
    (tmp_path / 'site.yaml').write_text('\n'.join(['out: 2027.10', 'cameras:', *lines]))
    site = read_site(tmp_path / 'site.yaml', {})
    assert [camera.name for camera in site.cameras] == list((last := site.cameras[-1]).zones) == names
    assert (site.out, last.models) == (tmp_path / '2027.10', [str(tmp_path / '1.10')])
    assert (last.rate, last.skip_still, last.classes['head']) == (2.5, False, ['01', 'no'])


def test_sources_of_one_name_are_all_watched(tmp_path):
    for name in (names := ['a 3.mp4', 'a.mp4', 'a.mkv']):
        (tmp_path / name).touch()
    assert len(site_of_sources('smoke', [str(tmp_path / name) for name in names], {}).cameras) == 3


@pytest.mark.parametrize('encoding', ['utf-8', 'utf-8-sig', 'utf-16'])
def test_a_site_file_with_its_paths_from_its_own_folder(tmp_path, monkeypatch, encoding):
    monkeypatch.setenv('BELT', 'p@ss')
    (tmp_path / 'site.yaml').write_text(SITE, encoding=encoding, newline='\r\n')
    (camera,) = read_site(tmp_path / 'site.yaml', dict(rate=3, out=None)).cameras
    assert (camera.name, camera.rate, camera.models) == ('皮带 1', 3, ['workers', str(tmp_path / 'exports/smoke')])
    assert camera.source.target == 'rtsp://admin:p%40ss@127.0.0.1:8554/live?password=hunter2'


@pytest.mark.parametrize(
    ('old', 'new', 'words'),
    [
        ('${BELT}', '${OTHER}', 'OTHER is not set'),
        ('rtsp://', '', 'is not a file'),
        ('rtsp://', 'rstp://', 'does not start with'),
        ('8554', 'x', 'port'),
        ('source: ', 'source: "', 'is not UTF-8 YAML'),
        ('source: ', '', 'is not UTF-8 YAML'),
        ('source', 'url', 'the setting url'),
        ('0.4, 1', '640, 360', 'as shares of the frame'),
        ('rate: 2', 'rate: 2,5', '0.1 to 60'),
        ('rate: 2', 'rules: smoke', 'when there are zones'),
        ('rate: 2', 'rate: 2\n  皮带 1: {}', 'site.yaml:7: this name is used twice'),
        ('workers', '"rtsp://a:hunter2@b"', 'not a URL'),
    ],
)
def test_a_mistake_in_it_is_named_without_the_password(mine_mm, tmp_path, monkeypatch, capsys, old, new, words):
    monkeypatch.setenv('BELT', 'hunter2')
    (tmp_path / 'site.yaml').write_text(SITE.replace(old, new), encoding='utf-8')
    assert mine_mm('watch', tmp_path / 'site.yaml', '--out', tmp_path) == 1
    assert words in (said := capsys.readouterr().err) and 'hunter2' not in said


@pytest.mark.parametrize(
    'words', ['URL', 'URL URL', 'colours --wrong URL', 'colours --rate 1 a --out b URL', 'a --rate URL']
)
def test_a_mistake_in_the_command_shows_no_password(mine_mm, capsys, words):
    with pytest.raises(SystemExit, match=r'[12]'):
        raise SystemExit(
            mine_mm('watch', *(w.replace('URL', 'rtsp://me:a hunter2@127.0.0.1:1/a') for w in words.split()))
        )
    assert 'hunter2' not in ''.join(capsys.readouterr())


def test_a_rule_that_no_model_can_judge_is_refused(watch):
    with pytest.raises(UserError, match='needs a model of smoke'):
        watch(source='rtsp://127.0.0.1:1/a', rules=['no_helmet', 'smoke'])


@pytest.mark.parametrize('page', ['delivery', 'rules', 'tutorial'])
def test_the_manuals_sites_are_sites(repository, monkeypatch, tmp_path, page):
    (text,) = re.findall(r'```yaml\n(.*?)```', (repository / f'docs/{page}.md').read_text('utf-8'), re.DOTALL)
    for name in re.findall(r'\$\{(\w+)', text):
        monkeypatch.setenv(name, 'hunter2')
    (tmp_path / 'site.yaml').write_text(text, 'utf-8')
    (tmp_path / 'recording.mp4').touch()
    site = read_site(tmp_path / 'site.yaml', {})
    assert (len(site.bots), len(site.cameras[0].alarms)) == dict(delivery=(3, 0), rules=(0, 6), tutorial=(0, 0))[page]
    assert 'hunter2' not in repr(site)
