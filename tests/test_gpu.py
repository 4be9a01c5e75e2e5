"""Each pipeline on a GPU, held against the CPU."""

import json
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
import torch

from mine_mm.apis import Inferencer
from mine_mm.apis.compiling import SlowPathWarning
from mine_mm.checkpoints.format import open_checkpoint

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason='needs an NVIDIA GPU')]

NO_DOWNLOAD = ['model.backbone.init_cfg=None']
RUNS = {  # a config, its data, the score to compare with the least that it must reach, and its options
    'workers': ('lienet_yolov8-hfe_n_cpu', 'roadways', 'mAP50', 0.3, []),
    'smoke': ('yolov8-hpc_n_40e_relative-motion', 'plumes', 'mAP50', 0.1, []),
    'coal': ('pfvnet-fast_deeplabv3plus_r18_cpu', 'coal_faces', 'mIoU', 30, ['model.pretrained=None', 'crop_size=96']),
    'faster-rcnn': ('faster-rcnn_r18_cpu', 'roadways', 'mAP50', 0, NO_DOWNLOAD),
    'fcos': ('fcos_r18_cpu', 'roadways', 'mAP50', 0, NO_DOWNLOAD),
    'retinanet': ('retinanet_r18_cpu', 'roadways', 'mAP50', 0, NO_DOWNLOAD),
}


def write_data(kind, folder):
    from mine_mm.demo.coal_face import write_coal_face_data
    from mine_mm.demo.roadway import write_roadway_data
    from mine_mm.demo.smoke import write_smoke_data

    write, train, val = dict(
        roadways=(write_roadway_data, 188, 24),
        plumes=(write_smoke_data, 16, 6),
        coal_faces=(write_coal_face_data, 160, 8),
    )[kind]
    write(folder, dict(train=train, val=val))


def on_the_cpu(*words):
    command = [sys.executable, '-m', 'mine_mm', *map(str, words)]
    subprocess.run(command, env=os.environ | dict(CUDA_VISIBLE_DEVICES=''), check=True)


@pytest.mark.parametrize('name', RUNS)
def test_a_run_resumes_across_devices_and_scores_alike_on_both(mine_mm, request, name, tmp_path, monkeypatch, capsys):
    from mine_mm.engine.hooks import LastAndBestHook

    config, kind, metric, least, options = RUNS[name]
    monkeypatch.setenv('MINE_MM_CUDA_GRAPHS', '1')
    write_data(kind, data := tmp_path / 'data')
    flags = ['--data', data, '--work-dir', run := tmp_path / 'run', '--image-size', 160, '--batch-size', 8]
    flags += ['--epochs', 14, '--amp']
    if enhancer := dict(workers='stage_one', coal='dedust').get(name):
        path = request.getfixturevalue(enhancer)
        flags += ['--enhancer', path / 'last.pth' if path.is_dir() else path]
    flags += ['--cfg-options', 'train_cfg.val_interval=7', *options]

    def train_until(epoch, *more):
        def stop(_, runner):
            if runner.epoch == epoch:
                raise KeyboardInterrupt

        monkeypatch.setattr(LastAndBestHook, 'before_train_epoch', stop)
        assert mine_mm('train', config, *more, *flags) == 130

    train_until(2)
    train_until(13, '--resume')
    assert 'without CUDA graphs' not in capsys.readouterr().out
    on_the_cpu('train', config, '--resume', *flags)
    last = run / 'last.pth'
    assert open_checkpoint(last)['meta']['epoch'] == 14

    assert mine_mm('test', run / 'config.py', last, '--work-dir', tmp_path / 'gpu') == 0
    on_the_cpu('test', run / 'config.py', last, '--work-dir', tmp_path / 'cpu')
    gpu, cpu = (
        json.loads((tmp_path / each / 'metrics.json').read_bytes())['metrics'][metric] for each in ('gpu', 'cpu')
    )
    print(f'{name}: {metric} {gpu:.4f} on the GPU, {cpu:.4f} on the CPU')
    assert gpu > least and gpu == pytest.approx(cpu, rel=0.02, abs=0.01)

    picture = next((data).rglob('*.jpg'))
    with warnings.catch_warnings(action='error', category=SlowPathWarning):
        (fast,) = Inferencer(last, score_thr=0, fused=True)(picture)
    (exact,) = Inferencer(last, score_thr=0, fused=True, device='cpu', exact=True)(picture)
    if name == 'coal':
        assert (fast.mask == exact.mask).mean() > 0.99
    else:
        np.testing.assert_allclose(fast.scores[:1], exact.scores[:1], atol=0.08)
