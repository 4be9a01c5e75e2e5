import pytest
import torch

from mine_mm.apis import Inferencer
from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.checkpoints.weights import weights_under
from mine_mm.config.files import packaged_configs
from mine_mm.config.loading import load_config
from mine_mm.config.walking import dicts_in

SHRUNKEN = {
    'faster-rcnn_r18_cpu': [],
    'retinanet_r18_cpu': [],
    'fcos_r18_cpu': [],
    'centernet_r50_100e': ['model.backbone.depth=18', 'model.neck.in_channels=[64,128,256,512]'],
    'rtmdet_s_100e': ['model.bbox_head.exp_on_reg=True'],  # or its untrained boxes are empty
    'ssd_vgg16_100e': ['model.backbone.depth=11', 'model.backbone.out_feature_indices=[14,22]'],
    'yolov8-mobilenet_n_cpu': [],
}


@pytest.mark.parametrize('name', packaged_configs())
def test_every_config_builds_and_has_no_placeholder_left(build_model, monkeypatch, name):
    for initialiser in ('kaiming_uniform_', 'kaiming_normal_'):  # most of the time, and idle here
        monkeypatch.setattr(torch.nn.init, initialiser, lambda tensor, *_, **__: tensor)
    assert sum(weight.numel() for weight in build_model(name).parameters()) > 250
    values = [value for part in dicts_in(load_config(name, {}).to_dict()) for value in part.values()]
    assert not [value for value in values if isinstance(value, str) and value.startswith('$')]


@pytest.mark.parametrize('name', SHRUNKEN)
def test_each_family_trains_and_predicts_behind_an_enhancer(mine_mm, scenes, stage_one, photo, tmp_path, name):
    (tmp_path / 'two.txt').write_text('images/train/train_0000.jpg\nimages/train/train_0001.jpg\n')
    flags = ['--train-list', tmp_path / 'two.txt', '--epochs', 1, '--batch-size', 2, '--work-dir', tmp_path / 'run']
    flags += ['--image-size', 300 if 'ssd' in name else 128, '--enhancer', stage_one / 'last.pth']
    options = ['model.backbone.init_cfg=None', 'val_dataloader=None', *SHRUNKEN[name]]
    options += ['train_dataloader.num_workers=0', 'train_dataloader.persistent_workers=False']
    options.append(f'model.test_cfg.{"rcnn." if "rcnn" in name else ""}score_thr=0.0')
    assert mine_mm('train', name, '--data', scenes, *flags, '--cfg-options', *options) == 0

    inferencer = Inferencer(tmp_path / 'run/last.pth', score_thr=0, exact=True)
    trained = weights_under('generator.', open_checkpoint(stage_one / 'last.pth')['state_dict'])
    torch.testing.assert_close(dict(inferencer.model.network.enhancer.state_dict()), trained)
    (result,) = inferencer(photo)
    assert len(result) and len(result.classes) == 4 and (result.boxes <= photo.shape[1::-1] * 2).all()


def test_a_classical_enhancer_is_recorded_with_the_model(mine_mm, scenes, tiny, tmp_path):
    assert mine_mm('train', 'yolov8_n_cpu', '--data', scenes, '--enhancer', 'dong', '--work-dir', tmp_path, *tiny) == 0
    config = load_config(str(tmp_path / 'config.py'), {})
    steps = [config[f'{loop}_dataloader'].dataset.pipeline[1] for loop in ('train', 'val', 'test')]
    assert steps == [dict(type='ClassicalEnhancer', method='dong')] * 3
    assert Inferencer(tmp_path / 'last.pth').description.classical == 'dong'
