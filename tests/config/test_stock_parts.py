"""The toolboxes' own data sets, hooks, evaluators and schedules run as a child config writes them."""

import json

import pytest
from mmengine.config import Config

from mine_mm.apis import testing
from mine_mm.checkpoints.format import classes_of, open_checkpoint, stamp_of

OURS = 'mine_mm::yolov8/yolov8_n_cpu.py'
RETINANET = 'mmdet::retinanet/retinanet_r18_fpn_1x_coco.py'
LOADER = dict(num_workers=0, persistent_workers=False)


def loaders(dataset):
    return '\n'.join(f'{loop}_dataloader = {dict(LOADER, dataset=dataset)}' for loop in ('train', 'val', 'test'))


@pytest.mark.parametrize('base', [OURS, RETINANET, 'mine_mm::baselines/fcos_r18_cpu.py'])
def test_a_coco_dataset_evaluator_and_checkpoint_hook_run(mine_mm, child, coco_of, scenes, tiny, tmp_path, base):
    dataset, run = coco_of(scenes, 4), tmp_path / 'run'
    file = child(
        base,
        f"""{loaders(dataset)}
val_evaluator = test_evaluator = dict(type='CocoMetric', ann_file={dataset['ann_file']!r})
default_hooks = dict(checkpoint=dict(type='CheckpointHook', interval=1, max_keep_ckpts=1))
model = dict(backbone=dict(init_cfg=None), test_cfg=dict(score_thr=0.0))""",
    )
    assert mine_mm('train', file, '--work-dir', run, *tiny) == 0
    assert {path.name for path in run.glob('*.pth')} == {'epoch_2.pth', 'best.pth', 'last.pth'}
    checkpoint = open_checkpoint(run / 'epoch_2.pth')
    assert (classes_of(checkpoint), checkpoint['meta']['iter']) == (('cart', 'door'), 2)
    assert 'coco/bbox_mAP' in stamp_of(open_checkpoint(run / 'last.pth'))['validation']
    assert 'coco/bbox_mAP' in testing.test(file, run / 'epoch_2.pth', {}, work_dir=tmp_path / 'test')
    assert mine_mm('predict', run / 'epoch_2.pth', next(scenes.rglob('*.jpg')), '--out', tmp_path / 'out') == 0
    assert mine_mm('train', run / 'config.py', '--work-dir', run, '--resume') == 0


def test_a_coco_dataset_alone_gets_our_report(mine_mm, child, coco_of, scenes, tiny, tmp_path):
    file, run = child(OURS, loaders(coco_of(scenes, 4))), tmp_path / 'run'
    assert mine_mm('train', file, '--work-dir', run, *tiny) == 0
    assert classes_of(open_checkpoint(run / 'last.pth')) == ('cart', 'door')
    assert mine_mm('test', run / 'config.py', run / 'best.pth', '--work-dir', tmp_path / 'test') == 0
    assert 'door' in (tmp_path / 'test/table.md').read_text(encoding='utf-8')


@pytest.mark.parametrize('base', [OURS, RETINANET])
def test_data_named_twice_stops_with_both(mine_mm, child, coco_of, scenes, faces, tmp_path, capsys, base):
    dataset = coco_of(scenes, 4)
    assert mine_mm('train', child(base, loaders(dataset)), '--data', faces, '--work-dir', tmp_path / 'run') == 1
    message = capsys.readouterr().err
    assert str(faces) in message and dataset['ann_file'] in message


def test_max_keep_ckpts_a_repeated_data_set_and_a_stock_metric_go_with_data(mine_mm, child, scenes, tiny, tmp_path):
    text = """
inner = dict(type='LabelledImages', pipeline='$train_pipeline')
train_dataloader = dict(dataset=dict(_delete_=True, type='RepeatDataset', times=2, dataset=inner))
val_evaluator = test_evaluator = dict(type='CocoMetric')
default_hooks = dict(checkpoint=dict(max_keep_ckpts=2))
model = dict(test_cfg=dict(score_thr=0.0))
"""
    run = tmp_path / 'run'
    assert mine_mm('train', child(OURS, text), '--data', scenes, '--work-dir', run, *tiny, '--epochs', 3) == 0
    assert {path.stem for path in run.glob('*.pth')} == {'epoch_2', 'epoch_3', 'best', 'last'}
    last = open_checkpoint(run / 'last.pth')
    assert last['meta']['iter'] == 3 * 2 * 8 / 4 and 'coco/bbox_mAP' in stamp_of(last)['validation']


@pytest.mark.parametrize('wrapper', ['RepeatDataset', 'ConcatDataset', 'ClassBalancedDataset'])
def test_the_mosaic_closes_inside_any_wrapper(mine_mm, child, scenes, tiny, tmp_path, wrapper):
    from mmengine.runner import Runner

    from mine_mm.datasets.base import layers_of

    inner = dict(type='LabelledImages', pipeline='$train_pipeline')
    rest = dict(
        RepeatDataset=dict(times=2, dataset=inner),
        ConcatDataset=dict(datasets=[inner, inner]),
        ClassBalancedDataset=dict(oversample_thr=0.1, dataset=inner),
    )[wrapper]
    file = child(OURS, f'train_dataloader = dict(dataset={dict(rest, _delete_=True, type=wrapper)})')
    assert mine_mm('config', file, '--data', scenes, *tiny, '--out', tmp_path / 'out.py') == 0
    runner = Runner.from_cfg(Config(Config.fromfile(tmp_path / 'out.py').to_dict() | dict(work_dir=str(tmp_path))))
    steps = [
        each.pipeline.transforms[3] for each in layers_of(runner.train_dataloader.dataset) if 'split' in vars(each)
    ]
    assert {step.extra_samples for step in steps} == {3}
    runner.call_hook('before_train_epoch')
    assert {step.extra_samples for step in steps} == {0}


def test_dino_validates(mine_mm, child, scenes, tmp_path):
    text = """
model = dict(
    num_queries=10,
    backbone=dict(depth=18, init_cfg=None),
    neck=dict(in_channels=[128, 256, 512]),
    encoder=dict(num_layers=1),
    decoder=dict(num_layers=1),
    dn_cfg=dict(group_cfg=dict(num_dn_queries=10)),
    test_cfg=dict(max_per_img=10),
)
train_dataloader = val_dataloader = dict(num_workers=0, persistent_workers=False)
"""
    file = child('mmdet::dino/dino-4scale_r50_8xb2-12e_coco.py', text)
    flags = ['--data', scenes, '--image-size', 128, '--batch-size', 4, '--epochs', 1, '--work-dir', tmp_path / 'run']
    assert mine_mm('train', file, *flags) == 0
    assert {'mAP50', 'val_loss'} <= stamp_of(open_checkpoint(tmp_path / 'run/best.pth'))['validation'].keys()


def test_epochs_set_the_length_of_a_config_that_counts_steps(mine_mm, child, faces, tmp_path):
    text = """
model = dict(pretrained=None, decode_head=dict(channels=8), auxiliary_head=None)
train_dataloader = val_dataloader = dict(num_workers=0, persistent_workers=False)
"""
    file = child('mmseg::deeplabv3plus/deeplabv3plus_r18-d8_4xb2-80k_cityscapes-512x1024.py', text)
    run = tmp_path / 'run'
    assert mine_mm('train', file, '--data', faces, '--epochs', 2, '--image-size', 64, '--work-dir', run) == 0
    steps = 2 * 3  # five images, in twos
    assert open_checkpoint(run / 'best.pth')['meta']['iter'] == steps
    assert Config.fromfile(run / 'config.py').param_scheduler[0].end == steps
    assert (
        mine_mm('train', file, '--data', faces, '--epochs', 2, '--image-size', 64, '--work-dir', run, '--resume') == 0
    )
    assert mine_mm('test', file, run / 'best.pth', '--data', faces, '--work-dir', tmp_path / 'test') == 0
    assert 'mIoU' in json.loads((tmp_path / 'test/metrics.json').read_bytes())['metrics']


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ("train_dataloader = dict(dataset=dict(ann_file='train.json'))", "such as type='CocoDataset'"),
        ("custom_imports = dict(imports=['my_neck'])", "No module named 'my_neck'. Install it, or put its folder on"),
        ("model = dict(neck=dict(type='FPN', in_channels=[64], out_channels=8, num_outs=1))", '_delete_=True'),
    ],
)
def test_a_slip_in_a_child_config_is_told_with_its_fix(mine_mm, child, scenes, tiny, tmp_path, capsys, text, words):
    assert mine_mm('train', child(OURS, text), '--data', scenes, '--work-dir', tmp_path / 'run', *tiny) == 1
    assert words in capsys.readouterr().err
