import pytest
from mmengine.config import Config

from mine_mm.compat import config_root
from mine_mm.config.files import packaged_configs
from mine_mm.config.loading import load_config
from mine_mm.config.placeholders import fill_placeholders
from mine_mm.errors import UserError

CLASSES = ('worker', 'helmet', 'anchor bolt', 'lamp')


@pytest.fixture
def resolve(mine_mm, scenes, tmp_path):
    def run(config, *flags, data=scenes):
        out = tmp_path / f'resolved_{len(list(tmp_path.iterdir()))}.py'
        assert mine_mm('config', config, '--data', data, '--out', out, *flags) == 0
        return Config.fromfile(out)

    return run


@pytest.mark.parametrize('name', packaged_configs())
def test_every_config_resolves_to_an_ordinary_one(resolve, faces, sequences, name):
    if is_smoke := any(word in name for word in ('smoke', 'fusion', 'motion', 'frame')):
        config = resolve(name, data=sequences)
    elif any(word in name for word in ('pfvnet', 'deeplab', 'coal', 'dedust', 'paired', 'lowlight')):
        config = resolve(name, '--cfg-options', 'degradation.type=DustMistSynthesis', data=faces)
    else:
        config = resolve(name, *['--classes', 'helmet'] * (name == 'shipped_workers'))
    assert '$' not in config.text.partition('\n')[2]
    assert 'runner_type' not in config
    splits = [config[f'{loop}_dataloader'].dataset.split for loop in ('train', 'val', 'test')]
    assert splits == ['train', 'val', 'val' if is_smoke else 'test']


def test_size_epochs_batch_and_classes_are_each_said_once(resolve, tmp_path):
    child = tmp_path / 'child.py'
    child.write_text(
        "_base_ = 'mine_mm::yolov8_hfe/lienet_yolov8-hfe_n_cpu.py'\nimage_size = 96\n"
        "train_dataloader = dict(batch_size=3)\ndata = dict(classes=['lamp', 'worker'])\n"
    )
    config = resolve(child)
    assert config.metainfo.classes == config.val_dataloader.dataset.metainfo.classes == ('lamp', 'worker')
    assert (config.model.bbox_head.num_classes, config.val_dataloader.batch_size) == (2, 3)
    assert [step.size for step in config.train_dataloader.dataset.pipeline if 'size' in step] == [96, 96]
    assert config.test_pipeline == config.test_dataloader.dataset.pipeline
    assert config.test_pipeline[1:3] == [
        dict(type='Resize', scale=(96, 96), keep_ratio=True),
        dict(type='Pad', size=(96, 96), pad_val=dict(img=(114, 114, 114))),
    ]


def test_resolving_twice_changes_nothing(resolve):
    first = resolve('lienet_yolov8-hfe_n_cpu')
    second = resolve(first.filename)
    for config in (first, second):
        for part in (config.data, *(config[f'{loop}_dataloader'].dataset.data for loop in ('train', 'val', 'test'))):
            assert tuple(part.pop('classes', CLASSES)) == CLASSES
    assert second.to_dict() == first.to_dict()


def test_a_wrong_num_classes_is_derived_anew_in_mmdets_own_config(resolve, tmp_path):
    child = tmp_path / 'child.py'
    child.write_text("_base_ = 'mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py'\n")
    config = resolve(child)
    assert (config.model.roi_head.bbox_head.num_classes, config.metainfo.classes) == (4, CLASSES)
    assert (config.val_evaluator.type, config.custom_imports.imports) == ('DetectionMetric', ['mine_mm.det'])


def test_classes_that_the_labels_lack_stop_with_both_lists(mine_mm, scenes, tmp_path, capsys):
    flags = ['--data', scenes, '--out', tmp_path / 'out.py', '--cfg-options', 'metainfo.classes=[miner,lamp]']
    assert mine_mm('config', 'yolov8_n_cpu', *flags) == 1
    message = capsys.readouterr().err
    assert 'miner' in message and 'anchor bolt' in message


def test_a_stock_runner_stops_on_an_unresolved_config_and_names_the_command():
    from mmengine.registry import RUNNERS

    with pytest.raises(SystemExit, match='mine-mm config'):
        RUNNERS.build(Config.fromfile(config_root() / 'yolov8/yolov8_n_cpu.py'))


def test_a_stock_runner_refuses_a_frozen_enhancer_without_weights(resolve, tiny, tmp_path):
    from mmengine.runner import Runner

    config = resolve('lienet_yolov8_n_cpu', *tiny)
    config.work_dir = str(tmp_path / 'run')
    with pytest.raises(UserError, match='frozen but has no weights'):
        Runner.from_cfg(config).train()


def test_the_papers_recipe(resolve):
    config = resolve('lienet_yolov8-hfe_s_300e')
    optimizer, enhancer = config.optim_wrapper.optimizer, config.model.enhancer
    assert config.resolved_with == dict(image_size=640, model_scale='s')
    assert (config.train_cfg.max_epochs, config.train_dataloader.batch_size) == (300, 32)
    assert (optimizer.type, optimizer.momentum, enhancer.frozen, enhancer.map_stride) == ('SGD', 0.9, True, 1)


@pytest.mark.parametrize(('settings', 'cause'), [(dict(a='$b'), 'does not set b'), (dict(a=['$b'], b='$a'), 'itself')])
def test_broken_placeholders_are_named(settings, cause):
    with pytest.raises(UserError, match=cause):
        fill_placeholders(settings)


@pytest.mark.parametrize(('epoch_length', 'warm_steps'), [(50, 150), (10, 100)])
def test_warm_up_lasts_three_epochs_and_at_least_100_steps(epoch_length, warm_steps):
    import torch
    from mmengine.registry import PARAM_SCHEDULERS

    optimizer, rates = torch.optim.SGD([torch.zeros(1)], lr=1.0), []
    setting = load_config('yolov8_n_cpu', {}).param_scheduler[0]
    scheduler = PARAM_SCHEDULERS.build(setting, default_args=dict(optimizer=optimizer, epoch_length=epoch_length))
    for _ in range(200):
        rates.append(optimizer.param_groups[0]['lr'])
        optimizer.step(), scheduler.step()
    assert rates == pytest.approx([min(0.001 + 0.999 * step / (warm_steps - 1), 1) for step in range(200)])


def test_a_size_that_could_not_be_followed_is_refused(mine_mm, scenes, tmp_path, capsys):
    assert mine_mm('config', 'ssd_vgg16_100e', '--data', scenes, '--image-size', 640, '--out', tmp_path / 'a.py') == 1
    assert 'laid out for 300' in capsys.readouterr().err
