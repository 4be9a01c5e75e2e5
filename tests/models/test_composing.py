import copy
import pickle
import re
import subprocess
import sys

import pytest
import torch
from torch import nn

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.registry import MODELS
from mmdet.structures.bbox import bbox_overlaps

from mine_mm.errors import UserError
from mine_mm.models.dense_heads import YOLOv8Head

BACKBONES = [
    dict(type='YOLOv8Backbone', block=dict(type='C2f_UIB'), attention=dict(type='PSA')),
    dict(type='SwiftBackbone'),
    dict(type='YOLOv8TimmBackbone', name='mobilenetv4_conv_small'),
]


@pytest.mark.parametrize(
    'losses',
    [
        dict(loss_cls=dict(type='FocalLoss'), loss_bbox=dict(type='GIoULoss')),
        dict(loss_cls=dict(type='QualityFocalLoss'), loss_bbox=dict(type='CIoULoss')),
        dict(loss_cls=dict(type='QualityFocalLoss', activated=True), loss_bbox=dict(type='IoULoss')),
        dict(loss_cls=dict(type='VarifocalLoss'), loss_bbox=dict(type='DIoULoss', reduction='sum')),
        dict(loss_bbox=dict(type='EIoULoss')),
        dict(loss_bbox=dict(type='SIoULoss')),
        dict(loss_bbox=dict(type='SmoothL1Loss', loss_weight=0.1)),
    ],
    ids=lambda losses: '-'.join(loss['type'] for loss in losses.values()),
)
def test_mmdets_losses_teach_the_box_and_its_class_and_leave_ignored_places_alone(make_samples, losses):
    head = YOLOv8Head('n', 2, loss_dfl=dict(type='DistributionFocalLoss', loss_weight=0), **losses)
    box = [6.0, 9.0, 27.0, 25.0]
    true, ignored, nothing = (
        [sample.gt_instances for sample in make_samples(rows, (32, 32))]
        for rows in ([[(*box, 1), (3, 3, 3, 3, 0)], []], [[], [(0, 0, 32, 32, 0)]], [[], []])
    )
    logits = [torch.full((2, 2, n, n), -2.0, requires_grad=True) for n in (4, 2, 1)]
    sides = [(-torch.arange(16.0) / 2).repeat(4).view(1, 64, 1, 1).repeat(2, 1, n, n) for n in (4, 2, 1)]
    optimiser = torch.optim.Adam([*logits, *(each.requires_grad_() for each in sides)], 0.15)
    for _ in range(70):
        optimiser.zero_grad()
        sum(head.loss_by_feat(logits, sides, true, [{}] * 2, ignored).values()).backward()
        optimiser.step()
    scores, side_logits, priors = head.flatten(logits, sides)
    point, label = divmod(int(scores[0].argmax()), 2)
    assert bbox_overlaps(head.decode(side_logits[0, point], priors[point])[None], torch.tensor([box])) > 0.9
    assert label == 1 and scores[0].max().sigmoid() > 0.7 and scores[1, :, 1].max() < -3
    assert scores[1, :, 0].unique().tolist() == [-2]
    assert head.loss_by_feat(logits, sides, nothing, [{}] * 2)['loss_bbox'] == 0


@pytest.mark.parametrize('settings', BACKBONES, ids=lambda settings: settings['type'])
def test_a_backbone_gives_the_maps_asked_for_and_keeps_frozen_stages_as_they_are(settings):
    backbone = MODELS.build(dict(settings, scale='n', out_indices=(1, 3, 4), frozen_stages=2)).train()
    before = copy.deepcopy(backbone.state_dict())
    maps = backbone(torch.rand(2, 3, 64, 64))
    assert [level.shape[1:3] for level in maps] == [(32, 16), (128, 4), (256, 2)]
    sum(level.square().sum() for level in maps).backward()
    torch.optim.SGD(backbone.parameters(), 0.1, weight_decay=0.1).step()
    for key, value in backbone.state_dict().items():
        if key.endswith(('weight', 'running_var')) and not key.startswith('body.blocks.4'):
            is_frozen = re.match(r'stem|stages\.[01]|body\.(conv_stem|bn1|blocks\.[01])', key)
            assert value.equal(before[key]) == bool(is_frozen), key


@pytest.mark.parametrize('config', ['yolov8-hpc_n_40e_relative-motion', 'yolov8-swift_t_cpu'])
def test_norm_and_activation_reach_every_layer(build_model, config):
    layers = dict(norm_cfg=dict(type='GN', num_groups=2), act_cfg=dict(type='ReLU'))
    model = build_model(config, **{f'model.{part}': layers for part in ('backbone', 'neck', 'bbox_head')})
    kinds = {type(layer) for layer in model.modules()}
    assert {nn.GroupNorm, nn.ReLU} <= kinds and not {nn.BatchNorm2d, nn.SiLU} & kinds
    images = torch.rand(2, 3, 64, 64)
    torch.testing.assert_close(model(images)[1][0][:1], model(images[:1])[1][0], atol=1e-3, rtol=1e-3)


def test_the_head_takes_an_fpn_of_five_levels(build_model, make_samples):
    neck = dict(_delete_=True, type='FPN', in_channels=[64, 128, 256], out_channels=32, num_outs=5)
    head = dict(in_channels=32, strides=(8, 16, 32, 64, 128))
    model = build_model('yolov8_n_cpu', **{'model.neck': neck, 'model.bbox_head': head})
    assert model.bbox_head.priors(model(torch.rand(2, 3, 128, 128))[0])[-1].tolist() == [64, 64, 128]


@pytest.mark.parametrize(
    ('setting', 'value', 'words'),
    [
        ('bbox_head.loss_cls.use_sigmoid', False, 'use_sigmoid=True'),
        ('bbox_head.strides', (8, 16), 'as many of each'),
        ('bbox_head.in_channels', 64, r'maps of \[64, 128, 256\] channels'),
        ('backbone.out_indices', (3, 4, 5), '0 to 4'),
        ('backbone.out_indices', (1, 2, 3, 4), r'gets maps of \[32, 64, 128, 256\]'),
        ('backbone.frozen_stages', 5, '-1 to 4'),
    ],
)
def test_parts_that_do_not_fit_are_named(build_model, setting, value, words):
    with pytest.raises(UserError, match=words):
        build_model('yolov8_n_cpu', **{f'model.{setting}': value})(torch.rand(2, 3, 64, 64))


@pytest.mark.parametrize(
    ('name', 'key'),
    [
        ('other-losses', 'backbone.stem.conv.weight'),
        ('resnet-under-yolov8', 'backbone.layer4.0.conv1.weight'),
        ('yolov8-under-retinanet', 'backbone.sppf.fuse.conv.weight'),
        ('hfe-in-faster-rcnn', 'neck.0.branches.plem.codewords'),
    ],
)
def test_the_documented_configs_train_and_their_checkpoints_predict(mine_mm, repository, scenes, tmp_path, name, key):
    text = re.search(rf'# {name}\.py\n(.*?)```', (repository / 'docs/extending.md').read_text(), re.S)[1]
    (config := tmp_path / f'{name}.py').write_text(text)
    flags = ['--data', scenes, '--work-dir', tmp_path / 'run', '--image-size', 64, '--batch-size', 4, '--epochs', 1]
    assert mine_mm('train', config, *flags, '--cfg-options', 'model.backbone.init_cfg=None') == 0
    assert key in torch.load(tmp_path / 'run/last.pth', weights_only=False)['state_dict']
    assert mine_mm('predict', tmp_path / 'run/last.pth', scenes / 'images/val', '--out', tmp_path / 'out') == 0
    assert len((tmp_path / 'out/predictions.jsonl').read_text().splitlines()) == 3


def test_a_model_with_an_enhancer_copies_and_unpickles_in_a_new_process(build_model, tmp_path):
    model, image = build_model('lienet_yolov8-hfe_n_cpu').eval(), torch.rand(1, 3, 64, 64)
    assert type(model) is type(build_model('lienet_yolov8_n_cpu'))
    expected = model.extract_feat(image)[0].detach()
    assert copy.deepcopy(model).extract_feat(image)[0].equal(expected)
    (tmp_path / 'model').write_bytes(pickle.dumps((model, image, expected)))
    code = 'import pickle, sys; m, x, y = pickle.load(open(sys.argv[1], "rb")); assert m.extract_feat(x)[0].allclose(y)'
    subprocess.run([sys.executable, '-c', code, tmp_path / 'model'], check=True)
