"""One pair of commands for mmdet, mmseg and mmagic, in one process."""

import numpy as np
import pytest
from PIL import Image

from mine_mm.checkpoints.format import open_checkpoint, stamp_of

SEGMENTATION = """
_base_ = ['mmseg::_base_/models/deeplabv3plus_r50-d8.py', 'mmseg::_base_/default_runtime.py']
model = dict(
    pretrained=None,
    data_preprocessor=dict(size=(32, 32)),
    backbone=dict(depth=18),
    decode_head=dict(in_channels=512, channels=8, c1_in_channels=64, c1_channels=4),
    auxiliary_head=None,
    enhancer=dict(type='LIENet', frozen=False),
)
train_dataloader = dict(
    batch_size=2,
    sampler=dict(type='InfiniteSampler'),
    dataset=dict(
        type='BaseSegDataset',
        data_root=ROOT,
        data_prefix=dict(img_path='.', seg_map_path='.'),
        metainfo=dict(classes=('coal', 'rock'), palette=[[0, 0, 0], [9, 9, 9]]),
        pipeline=[dict(type='LoadImageFromFile'), dict(type='LoadAnnotations'), dict(type='PackSegInputs')],
    ),
)
val_dataloader = test_dataloader = dict(train_dataloader, sampler=dict(type='DefaultSampler', shuffle=False))
val_evaluator = test_evaluator = dict(type='IoUMetric')
train_cfg, val_cfg, test_cfg = dict(by_epoch=False, max_iters=3, val_interval=3), dict(), dict()
optim_wrapper = dict(optimizer=dict(type='SGD', lr=0.01))
default_hooks = dict(checkpoint=dict(type='CheckpointHook', by_epoch=False, interval=2, save_best='mIoU'))
"""

TWO_STAGE_DETECTOR = """
_base_ = 'mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py'
model = dict(
    backbone=dict(depth=18, init_cfg=None),
    neck=dict(type='WithHFE', host='FPN', in_channels=[64, 128, 256, 512]),
    train_cfg=dict(rcnn=dict(sampler=dict(num=8))),
    test_cfg=dict(rpn=dict(max_per_img=8)),
)
load, resize, boxes, pack = (dict(type=t) for t in ('LoadImageFromFile', 'Resize', 'LoadAnnotations', 'PackDetInputs'))
resize.update(scale=(64, 64), keep_ratio=True)
loader = dict(batch_size=4, num_workers=0, persistent_workers=False)
train_dataloader = dict(loader, dataset=dict(pipeline=[load, boxes, resize, pack]))
val_dataloader = test_dataloader = dict(loader, dataset=dict(pipeline=[load, resize, boxes, pack]))
"""


@pytest.fixture
def segmentation(tmp_path):
    rng = np.random.default_rng(0)
    data = tmp_path / 'data'
    data.mkdir()
    for name in 'ab':
        Image.fromarray(rng.integers(0, 255, (32, 32, 3), np.uint8)).save(data / f'{name}.jpg')
        Image.fromarray(rng.integers(0, 2, (32, 32), np.uint8)).save(data / f'{name}.png')
    (tmp_path / 'seg.py').write_text(SEGMENTATION.replace('ROOT', repr(str(data))), encoding='utf-8')
    return tmp_path / 'seg.py'


def test_each_toolbox_works_before_and_after_the_others(
    mine_mm, segmentation, stage_one, stage_two, tmp_path, monkeypatch
):
    from mine_mm.apis.testing import test

    monkeypatch.setattr('time.strftime', lambda *_: '20000101_000000')  # as if all began in one second
    assert mine_mm('train', segmentation, '--work-dir', tmp_path / 'seg') == 0
    assert open_checkpoint(tmp_path / 'seg/last.pth')['meta']['iter'] == 3
    runs = [tmp_path / 'seg', stage_one, stage_two]
    order = [0, 1, 2, 0, 2, 1, 0]  # each follows each of the others
    scores = [test(str(runs[n] / 'config.py'), runs[n] / 'best.pth', {}, work_dir=tmp_path / 'out') for n in order]
    assert scores == [scores[n] for n in order]
    assert scores[0]['mIoU'] == stamp_of(open_checkpoint(tmp_path / 'seg/best.pth'))['validation']['mIoU']


def test_mmdets_faster_rcnn_takes_data_an_enhancer_and_hfe(mine_mm, scenes, stage_one, tmp_path):
    config, run = tmp_path / 'rcnn.py', tmp_path / 'run'
    config.write_text(TWO_STAGE_DETECTOR, encoding='utf-8')
    flags = ['--data', scenes, '--enhancer', stage_one / 'last.pth', '--epochs', 1, '--work-dir', run]
    assert mine_mm('train', config, *flags) == 0
    assert {'mAP50', 'val_loss', 'loss_rpn_cls'} <= set(stamp_of(open_checkpoint(run / 'best.pth'))['validation'])
    assert mine_mm('test', run / 'config.py', run / 'best.pth', '--work-dir', tmp_path / 'out') == 0
