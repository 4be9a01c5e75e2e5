"""A result is reused only while all that decided it is the same."""

import http.server
import importlib
import shutil
import threading
from pathlib import Path

import pytest
import torch

from mine_mm.benchmark import code
from mine_mm.benchmark.cases import read_data
from mine_mm.benchmark.digests import digest_named_files
from mine_mm.benchmark.methods import Method, Stage
from mine_mm.benchmark.suite import Row, Suite
from mine_mm.benchmark.training import Trainer
from mine_mm.config.data_source import DataSource
from mine_mm.errors import UserError

FILES = {
    'own_block.py': 'import json, own_helper\ndef later():\n    from own_package.deep import thing\n',
    'own_helper.py': '',
    'own_package/__init__.py': '',
    'own_package/found_by_name.py': '',
    'own_package/deep/__init__.py': 'from ..sibling import x',
    'own_package/sibling.py': 'import own_far',
    'own_far.py': '',
    'own_space/part.py': '',
    'own_typed.py': '',
    **dict.fromkeys(['start.pth', 'backbone.pth', 'enhancer.pth', 'row.pth'], 'weights'),
}
CONFIG = """
_base_ = 'mine_mm::yolov8/yolov8_n_cpu.py'
custom_imports = dict(imports=['own_block', 'own_space.part'])
custom_hooks = [dict(type='own_typed.Hook')]
load_from = 'start.pth'
model = dict(
    backbone=dict(init_cfg=[dict(type='Pretrained', checkpoint='backbone.pth')]),
    enhancer=dict(checkpoint='enhancer.pth'),
)
"""


class Pretending:
    def run(self, job, config, *_, work_dir, **__):
        work_dir.mkdir(parents=True)
        (work_dir / 'config.py').write_text(Path(config).read_text())
        (work_dir / 'last.pth').write_text('the same weights')


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def test_any_weights_or_module_that_changes_is_trained_and_scored_again(folder, scenes):
    for name, text in {**FILES, 'mine.py': CONFIG, 'own_space/unused.py': '', 'unused.py': ''}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    importlib.invalidate_caches()
    suite = Suite('a', parts=dict(a=Row(config='mine.py', weights='row.pth')))
    data = read_data(DataSource.from_setting(dict(root=scenes)), None)

    def after_changing(name):
        Path(name).write_text(Path(name).read_text() + '\n# changed')
        method = Trainer(suite, data, folder / 'out', {}, False, Pretending()).method_of('a', 0)
        return method.model.source, method.digest()

    before = after_changing('unused.py')
    assert after_changing('own_space/unused.py') == after_changing('mine.py') == before
    for name in FILES:
        now = after_changing(name)
        assert now[0] != before[0] and (now[1] != before[1]) == name.endswith('.py'), name
        before = now


def test_weights_under_a_url_count_by_their_contents(folder, monkeypatch):
    monkeypatch.setenv('TORCH_HOME', str(folder / 'cache'))
    with http.server.HTTPServer(('127.0.0.1', 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url, missing = (f'http://127.0.0.1:{server.server_port}/{name}.pth' for name in ('start', 'missing'))
        settings = dict(checkpoint=missing, tracker=missing, model=dict(init_cfg=[dict(checkpoint=url)]))
        digests = []
        for value in (1.0, 2.0, 1.0):
            shutil.rmtree('cache', ignore_errors=True)
            torch.save(dict(state_dict=dict(weight=torch.tensor(value))), 'start.pth')
            digests.append(digest_named_files(settings))
        assert digests[0] == digests[2] == digest_named_files(dict(load_from=url)) != digests[1]
        with pytest.raises(UserError, match=r'missing\.pth'):
            digest_named_files(dict(load_from=missing))
        server.shutdown()


def test_a_change_to_this_package_or_a_library_counts(folder, monkeypatch):
    assert {'mine_mm', 'mmdet', 'torch'} <= set(code.STACK)
    (file := folder / 'own_library/deep/part.py').parent.mkdir(parents=True)
    importlib.invalidate_caches()
    monkeypatch.setattr(code, 'STACK', ['own_library'])
    digests = []
    for text in ('a', 'b', 'a'):
        file.write_text(text)
        code.digest_stack.cache_clear()
        digests.append(Method(Stage('lime')).digest())
    code.digest_stack.cache_clear()
    assert digests[0] == digests[2] != digests[1]


@pytest.mark.slow
def test_a_row_with_a_module_of_its_own_is_scored_and_timed(folder, mine_mm, faces):
    module = Path(__file__).parents[2].joinpath('docs/extending.md').read_text('utf-8')
    module = module.partition('# tone_curve.py\n')[2].partition('```')[0]
    Path('own_curve.py').write_text(module.replace('ToneCurve', 'OwnCurve'))  # the manual's test registers that name
    Path('own.py').write_text(
        "_base_ = 'mine_mm::pfvnet/pfvnet-fast_dust_cpu.py'\ncustom_imports = dict(imports=['own_curve'])\n"
        "model = dict(generator=dict(_delete_=True, type='OwnCurve'))\nval_dataloader = None"
    )
    Path('suite.py').write_text(
        "task = 'enhancement'\nmetrics = ['PSNR']\nrows = dict(a=dict(config='own.py'))\n"
        "conditions = dict(dust=dict(type='DustMistSynthesis'))"
    )
    assert mine_mm('benchmark', 'suite.py', '--data', faces, '--epochs', 1, '--image-size', 32) == 0
    assert 'latency' in Path('work_dirs/benchmark/suite/table.md').read_text('utf-8')
