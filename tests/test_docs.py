"""The manual's commands and snippets run, on generated data and with short trainings."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import torch
import yaml

from mine_mm.cli.main import make_parser
from mine_mm.config.files import packaged_configs
from mine_mm.data.images import read_image, write_image
from mine_mm.monitor.settings import make_site

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    str(page.relative_to(ROOT)) for pattern in ('*.md', 'docs/*.md', 'configs/*/*.md') for page in ROOT.glob(pattern)
)
SHORT = {
    'train': '--epochs 1 --image-size 64 --batch-size 2',
    'benchmark': '--epochs 1 --image-size 64 --from-scratch --seeds 1',
}
# Each page that runs, with the kind of its `my-data`. The others' commands need the public sets, and are only parsed.
RUN = {
    'README.md': 'boxes',
    'docs/analysis.md': 'boxes',
    'docs/benchmark.md': 'boxes',
    'docs/coal-rock.md': 'masks',
    'docs/deploy.md': 'boxes',
    'docs/extending.md': 'boxes',
    'docs/labelling.md': 'boxes',
    'docs/low-light.md': 'boxes',
    'docs/smoke.md': 'frames',
    'docs/training.md': 'boxes',
    'docs/watch.md': 'boxes',
    'docs/your-data.md': 'boxes',
}


def blocks(page):
    return re.findall(r'^```(\w+)\n(.*?)^```', (ROOT / page).read_text(encoding='utf-8'), re.DOTALL | re.MULTILINE)


def commands(block):
    lines = (shlex.split(line, comments=True) for line in block.replace('\\\n', ' ').splitlines())
    return [words[1:] for words in lines if words[:1] == ['mine-mm']]


def all_commands(page):
    return [words for language, block in blocks(page) if language == 'bash' for words in commands(block)]


@pytest.mark.parametrize('page', PAGES)
def test_commands_parse_and_links_lead_somewhere(page):
    for words in all_commands(page):
        config = getattr(make_parser().parse_args(words), 'config', None)
        assert not config or config.endswith('.py') or config in (*packaged_configs(), 'CONFIG')
    text = re.sub(r'```.*?```', '', (ROOT / page).read_text(encoding='utf-8'), flags=re.DOTALL)
    for target, anchor in re.findall(r'\]\((?!http)([^)#]*)#?([^)]*)\)', text):
        file = (ROOT / page).parent / target if target else ROOT / page
        assert file.exists(), target
        if anchor:
            titles = re.findall(r'^#+ (.*)', file.read_text(encoding='utf-8'), re.MULTILINE)
            assert anchor in [re.sub(r'[^\w -]', '', title).lower().replace(' ', '-') for title in titles], anchor


def test_the_chinese_readme_has_the_same_commands_and_figures():
    pages = 'README.md', 'README_zh-CN.md'
    assert all_commands(pages[0]) == all_commands(pages[1])
    english, chinese = (re.findall(r'\d+\.\d+', (ROOT / page).read_text(encoding='utf-8')) for page in pages)
    assert sorted(english) == sorted(chinese)


def test_the_readmes_figures_are_the_manuals():
    manual = ''.join((ROOT / page).read_text(encoding='utf-8') for page in PAGES if Path(page).parent.name)
    table = ''.join(line for line in (ROOT / 'README.md').read_text(encoding='utf-8').splitlines() if line[:1] == '|')
    assert [figure for figure in re.findall(r'\d+\.\d+', table) if figure not in manual] == []


@pytest.fixture
def users_folder(scenes, faces, sequences, checkpoints, photo, write_video, tmp_path, monkeypatch):
    def make(kind):
        shutil.copytree(dict(boxes=scenes, masks=faces, frames=sequences)[kind], tmp_path / 'my-data')
        if kind == 'boxes':
            (tmp_path / 'my-data/classes.txt').write_text('person\nhelmet\nhead\nbolt\n')
            (tmp_path / 'run').mkdir()
            shutil.copy(checkpoints['workers'], tmp_path / 'run/best.pth')
            checkpoint = torch.load(tmp_path / 'run/best.pth', weights_only=True)
            checkpoint['meta']['dataset_meta']['classes'] = ('person', 'helmet', 'head', 'bolt')
            torch.save(checkpoint, tmp_path / 'run/best.pth')
        for name in ('photo.jpg', 'a.jpg', 'photos/a.jpg'):
            write_image(tmp_path / name, photo)
        video = write_video(tmp_path / 'video.mkv', [photo[:96, :128]] * 11)
        for name in ('belt.mp4', 'recording.mp4'):
            shutil.copy(video, tmp_path / name)
        (tmp_path / 'site.yaml').write_text('cameras: {belt: {source: belt.mp4, models: workers-16x9}}')
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, 'path', [str(tmp_path), *sys.path])
        monkeypatch.setenv('BELT_PASSWORD', 'a')
        monkeypatch.setenv('HOOK_TOKEN', 'b')

    return make


def shortened(words):
    """A video stands in for each camera, and nothing is downloaded."""
    words = ['belt.mp4' if word.startswith('rtsp://') else word for word in words]
    words = [str(next(Path().glob(word))) if '/*/' in word else word for word in words]
    words += SHORT.get(words[0], '').split()
    if words[0] == 'train' and 'deeplab' in words[1]:
        words += ['--cfg-options', 'model.pretrained=None', 'crop_size=48']
    return words + ['--rows', 'FCOS'] * ('low-light-table4_cpu' in words)


@pytest.mark.parametrize('page', RUN)
def test_a_page_runs_from_top_to_bottom(page, users_folder, mine_mm, monkeypatch, request):
    from mine_mm.benchmark.running import Benchmark
    from mine_mm.benchmark.suite import load_suite
    from mine_mm.config.loading import load_config

    users_folder(RUN[page])
    monkeypatch.setattr(Benchmark, '_cost', lambda *_: {})  # timings are never tests
    if page != 'README.md':
        request.getfixturevalue('in_process')
    names = dict(frames=[read_image('photo.jpg')] * 5)
    for language, block in blocks(page):
        if language == 'bash':
            for words in commands(block):
                assert mine_mm(*shortened(words)) == 0, words
        elif language == 'yaml':
            assert make_site(yaml.safe_load(block), {}, Path()).cameras
        elif language == 'python' and (named := re.match(r'# (\S+\.py)\n', block)):
            Path(named[1]).write_text(block, encoding='utf-8')
        elif language == 'python' and block.startswith('_base_'):
            Path('snippet.py').write_text(block, encoding='utf-8')
            assert load_suite('snippet.py', {}).rows if 'benchmarks/' in block else load_config('snippet.py', {}).model
        elif language == 'python' and 'mmdeploy.apis' in block:
            shutil.rmtree('exported')  # the page's own is for OpenVINO
            assert mine_mm('export', 'run/best.pth', '--out', 'exported') == 0
            exec(block, names)
        elif language == 'python':
            exec(block, names)
