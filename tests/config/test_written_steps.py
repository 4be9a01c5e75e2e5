"""An enhancer, a prefilter or a fusion that a config writes is the one that runs."""

import numpy as np
import pytest
from mmengine.registry import DATASETS, init_default_scope

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.config.loading import load_config
from mine_mm.config.resolve import resolve_for_training
from mine_mm.data.images import read_image
from mine_mm.imaging.fusion import Fusion

OURS = 'mine_mm::yolov8/yolov8_n_cpu.py'


@pytest.fixture
def scores(mine_mm, tmp_path):
    def run(config, checkpoint, *options):
        out = tmp_path / f'test_{len(list(tmp_path.glob("test_*")))}'
        words = ['--work-dir', out, '--out', out / 'found.pkl', '--cfg-options', 'model.test_cfg.score_thr=0', *options]
        assert mine_mm('test', config, checkpoint, *words) == 0
        return [row['pred_instances']['scores'].tolist() for row in np.load(out / 'found.pkl', allow_pickle=True)]

    return run


@pytest.mark.parametrize(
    ('text', 'option'),
    [
        ("model = dict(enhancer=dict(checkpoint='dedust'))", 'model.enhancer.checkpoint=dedust'),
        ('clahe = dict(tiles=2)', 'clahe.tiles=2'),
        ("classical = 'gamma'", 'classical=gamma'),
    ],
)
def test_a_test_follows_the_config_as_it_does_a_flag(scores, child, awake, photo, smoke_run, text, option):
    config, model = smoke_run / 'config.py', awake(smoke_run / 'last.pth', photo)
    assert scores(child(config, text), model) == scores(config, model, option) != scores(config, model)


def test_a_test_fuses_as_the_config_says_and_tells_the_difference(scores, child, awake, photo, smoke_run, capsys):
    config, model = smoke_run / 'config.py', awake(smoke_run / 'last.pth', photo)
    plain = scores(config, model)
    assert 'the weights were trained with' not in capsys.readouterr().out
    assert scores(file := child(config, 'fusion = dict(noise_floor=9)'), model) != plain
    assert 'fusion.noise_floor is 9, and the weights were trained with 2' in capsys.readouterr().out
    assert CheckpointModel(model, config=file).description.fusion.noise_floor == 9


def test_an_enhancer_that_trained_on_is_not_replaced_by_its_start(mine_mm, child, scenes, tiny, tmp_path):
    import torch

    file = child(OURS, "model = dict(enhancer=dict(checkpoint='lowlight', frozen=False))")
    assert mine_mm('train', file, '--data', scenes, '--work-dir', tmp_path / 'run', *tiny) == 0
    model = CheckpointModel(tmp_path / 'run/last.pth', config=file)
    for name, weight in model.network.enhancer.state_dict().items():
        assert torch.equal(weight, model.checkpoint['state_dict'][f'enhancer.{name}'])


BY_HAND = """
fuse = dict(type='EntropyFrameFusion', method='sum', spacing=2)
train_pipeline = [_base_.train_pipeline[0], fuse, *_base_.train_pipeline[1:]]
test_pipeline = [_base_.test_pipeline[0], fuse, *_base_.test_pipeline[1:]]
"""


@pytest.mark.parametrize('is_stock', [False, True])
@pytest.mark.parametrize('text', [BY_HAND, "fusion = dict(method='sum', spacing=2)"], ids=['by hand', 'setting'])
def test_a_fusion_runs_once_with_any_data_set(child, coco_of, sequences, tmp_path, text, is_stock):
    folder = sequences / 'val/camera_000'
    stock = f'train_dataloader = val_dataloader = test_dataloader = dict(dataset={coco_of(folder, 6)})'
    data = {} if is_stock else {'data.root': str(sequences)}
    config = load_config(child(OURS, f'{text}\n{stock * is_stock}'), data)
    resolve_for_training(config, tmp_path)
    init_default_scope('mmdet')
    setting = config.val_dataloader.dataset
    setting.pipeline = [step for step in setting.pipeline if step['type'] not in ('Resize', 'Pad', 'PackDetInputs')]
    dataset = DATASETS.build(setting)
    frames = map(read_image, sorted(folder.glob('*.jpg')))
    for position, expected in enumerate(Fusion('sum', spacing=2).stream(frames)):
        np.testing.assert_array_equal(dataset[position]['img'], expected)


def test_a_fusion_placed_by_hand_trains_and_predicts(mine_mm, child, sequences, tiny, tmp_path):
    assert mine_mm('train', child(OURS, BY_HAND), '--data', sequences, '--work-dir', tmp_path / 'run', *tiny) == 0
    assert CheckpointModel(tmp_path / 'run/last.pth').description.fusion == Fusion('sum', spacing=2, seconds=1.0)


def test_a_setting_and_a_step_that_differ_stop_with_both(mine_mm, child, sequences, tmp_path, capsys):
    file = child(OURS, BY_HAND + "fusion = dict(method='relative_motion')")
    assert mine_mm('train', file, '--data', sequences, '--work-dir', tmp_path / 'run') == 1
    message = capsys.readouterr().err
    assert 'relative_motion' in message and "'sum'" in message
