"""A checkpoint cannot import the user's module, so its config does. Each command runs in a process that lacks it."""

import csv
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.slow

BLOCK = """
from mine_mm.models.layers.yolov8_blocks import C2f

from mmdet.registry import MODELS


@MODELS.register_module()
class GatedC2f(C2f):
    def forward(self, x):
        x = super().forward(x)
        return x * x.mean((2, 3), keepdim=True).sigmoid()
"""
CONFIG = """
_base_ = 'mine_mm::yolov8/yolov8_n_cpu.py'
custom_imports = dict(imports=['gated_c2f'])
model = dict(neck=dict(block=dict(type='GatedC2f')))
"""


def run(folder, *words):
    path = os.pathsep.join([str(folder), *sys.path])
    command = [sys.executable, '-m', 'mine_mm', *map(str, words)]
    done = subprocess.run(command, cwd=folder, env=os.environ | dict(PYTHONPATH=path), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def rows_of(folder):
    with (folder / 'out/suite/table.csv').open(encoding='utf-8-sig', newline='') as stream:
        return {row['method']: row for row in csv.DictReader(stream)}


@pytest.fixture(scope='module')
def folder(scenes, tmp_path_factory):
    """A benchmark has trained the model there, and scored its checkpoint as another row."""
    folder = tmp_path_factory.mktemp('own')
    (folder / 'gated_c2f.py').write_text(BLOCK)
    (folder / 'gated.py').write_text(CONFIG)
    (folder / 'suite.py').write_text("rows = dict(Trained=dict(config='gated.py'))")
    data = shutil.copytree(scenes, folder / 'data')
    (data / 'classes.txt').write_text('smoke\ncart\ndoor\nlamp\n')  # a class that a rule judges
    flags = ['--data', data, '--out', 'out', '--image-size', 64, '--batch-size', 4, '--epochs', 1]
    run(folder, 'train', 'gated.py', *flags[:2], *flags[4:], '--work-dir', 'run')
    shutil.copy(folder / 'run/last.pth', folder / 'gated.pth')
    run(folder, 'benchmark', 'suite.py', *flags, '--add', 'Added=gated.pth', '--config', 'gated.py')
    return folder


def test_benchmark_keeps_its_row(folder):
    rows = rows_of(folder)
    assert list(rows) == ['Trained', 'Added']
    assert [rows['Added'][key] for key in ('mAP50', 'GFLOPs')] == [rows['Trained'][key] for key in ('mAP50', 'GFLOPs')]


def test_watch_takes_it_by_a_flag_and_in_a_site(folder, write_video):
    from mine_mm.monitor.settings import make_site

    write_video(folder / 'belt.mkv', np.random.default_rng(0).integers(0, 255, (5, 64, 64, 3), np.uint8))
    run(folder, 'watch', 'gated.pth', 'belt.mkv', '--config', 'gated.py', '--out', 'watched')
    events = [json.loads(line)['event'] for line in (folder / 'watched/events.jsonl').read_text().splitlines()]
    assert 'connected' in events
    camera = dict(source='belt.mkv', models='gated.pth', configs={'gated.pth': 'gated.py'})
    (camera,) = make_site(dict(cameras=dict(belt=camera)), {}, folder).cameras
    assert camera.configs == {str(folder / 'gated.pth'): str(folder / 'gated.py')}
