"""What release 0.1.0 stored gives the results that it gave there. `make_fixtures.py` wrote both."""

import json
import tarfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from mine_mm.apis import Inferencer
from mine_mm.compat.checkpoints import read_checkpoint

MADE_IN = '/tmp/stored'  # a run's config names its data by an absolute path


@pytest.fixture(scope='module')
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp('stored')
    with tarfile.open(Path(__file__).with_name('0.1.0.tar.xz')) as archive:
        archive.extractall(folder)
    for config in folder.glob('*/config.py'):
        config.write_text(config.read_text(encoding='utf-8').replace(MADE_IN, folder.as_posix()), encoding='utf-8')
    return folder


@pytest.fixture
def expected(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return json.loads(Path('expected.json').read_bytes())


def last_result(model, recorded):
    return Inferencer(model, score_thr=0, exact=True)(recorded['images'])[-1]


def assert_same_detections(model, recorded):
    found, wanted = list(last_result(model, recorded))[:5], recorded['detections']
    assert [label for label, _, _ in found] == [row[0] for row in wanted]
    np.testing.assert_allclose([score for _, score, _ in found], [row[1] for row in wanted], rtol=1e-3)
    np.testing.assert_allclose([box for _, _, box in found], [row[2:] for row in wanted], atol=0.1)


@pytest.mark.parametrize(
    ('name', 'model'), [('workers', 'workers/best.pth'), ('smoke', 'smoke/best.pth'), ('exported', 'exported')]
)
def test_a_detector_finds_the_same_boxes(expected, name, model):
    assert_same_detections(model, expected[name])


def test_a_segmentor_gives_the_same_mask(expected):
    mask = cv2.imread('mask.png', cv2.IMREAD_GRAYSCALE)
    assert len(np.unique(mask)) > 1
    assert (last_result('coal/best.pth', expected['coal']).mask == mask).mean() > 0.999


@pytest.mark.parametrize(
    ('name', 'config', 'model'),
    [
        *((name, f'{name}/config.py', f'{name}/best.pth') for name in ('workers', 'smoke', 'coal')),
        ('workers', 'child.py', 'workers/best.pth'),
        ('exported', 'exported/config.py', 'exported'),
    ],
)
def test_a_config_scores_its_model_the_same(mine_mm, expected, tmp_path, name, config, model):
    data = ['--data', expected[name]['data']] if name == 'exported' else []
    assert mine_mm('test', config, model, *data, '--work-dir', tmp_path) == 0
    report, wanted = json.loads((tmp_path / 'metrics.json').read_bytes()), expected[name]['metrics']['metrics']
    scores = (report['degraded'] if name == 'coal' else report)['metrics']  # the release scored only the dusty copy
    assert {key: scores[key] for key in wanted} == pytest.approx(wanted, rel=1e-3, abs=1e-4)


def test_a_checkpoint_exports_to_a_graph_that_finds_what_its_old_export_found(mine_mm, expected, tmp_path):
    assert mine_mm('export', 'workers/best.pth', '--out', tmp_path) == 0
    assert_same_detections(tmp_path, expected['exported'])


def test_an_unfinished_run_goes_on_with_its_optimiser_schedule_and_logs(mine_mm, expected):
    wanted = expected['resumed']
    assert read_checkpoint('unfinished/last.pth')['meta']['epoch'] == 2
    assert mine_mm(*wanted['command'].split(), '--resume') == 0
    after = read_checkpoint('unfinished/last.pth')
    assert (after['meta']['epoch'], after['optimizer']['state'][0]['step']) == (4, 8)
    loss, rate = (after['message_hub']['log_scalars'][f'train/{name}'].data[0].tolist() for name in ('loss', 'lr'))
    assert rate == pytest.approx(wanted['lr'])
    assert loss[:4] == wanted['loss'][:4] and loss == pytest.approx(wanted['loss'], rel=0.01)


OLD_WEIGHTS = dict(class_weight=0.25, box_weight=3.0, distribution_weight=2.0)


def loss_weights(head):
    return [loss.loss_weight for loss in (head.loss_cls, head.loss_bbox, head.loss_dfl)]


@pytest.mark.parametrize('base', ['workers/config.py', 'smoke/config.py', 'mine_mm::yolov8_hpc/yolov8_n_smoke_cpu.py'])
def test_a_config_keeps_the_loss_weights_that_it_set(expected, build_model, tmp_path, base):
    base = base if '::' in base else str(Path(base).absolute())
    (file := tmp_path / 'weighted.py').write_text(f'_base_ = {base!r}\nmodel = dict(bbox_head={OLD_WEIGHTS})')
    assert loss_weights(build_model(file, **{'model.enhancer': None}).bbox_head) == [0.25, 3.0, 2.0]


def test_a_checkpoint_and_its_config_keep_the_loss_weights_that_they_set(expected, tmp_path):
    import torch
    from mmengine.config import Config

    from mine_mm.apis.checkpoint_model import CheckpointModel
    from mine_mm.config.script_configs import config_for_script

    checkpoint = read_checkpoint('workers/best.pth')
    stored = checkpoint['meta']['mine_mm']['config']
    stored['model']['bbox_head'].update(OLD_WEIGHTS)
    torch.save(checkpoint, path := tmp_path / 'weighted.pth')
    assert loss_weights(CheckpointModel(path).network.bbox_head) == [0.25, 3.0, 2.0]
    assert_same_detections(path, expected['workers'])
    Config(stored).dump(tmp_path / 'config.py')
    head = config_for_script({}, tmp_path / 'config.py').model.bbox_head
    assert loss_weights(head) == [0.25, 3.0, 2.0] and not head.keys() & OLD_WEIGHTS.keys()
