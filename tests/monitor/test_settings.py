from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mine_mm.errors import UserError
from mine_mm.monitor.addresses import Address
from mine_mm.monitor.settings import read_site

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
