"""A file and its flags become an ordinary config, with no data and no checkpoint."""

import shutil

import pytest
from mmengine.config import Config

from mine_mm.compat import config_root
from mine_mm.compat.package_configs import RENAMED
from mine_mm.config.loading import load_config
from mine_mm.config.script_configs import config_for_script
from mine_mm.config.walking import dicts_in
from mine_mm.runtime.named import SHIPPED_FOLDER

OURS = 'mine_mm::yolov8/yolov8_n_cpu.py'
RCNN = 'mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py'
DEEPLAB = 'mmseg::deeplabv3plus/deeplabv3plus_r18-d8_4xb2-80k_cityscapes-512x1024.py'


def values_of(part, *keys):
    return [step[key] for step in dicts_in(part) for key in keys if key in step]


@pytest.mark.parametrize(
    'name', ['lienet_yolov8-hfe_n_cpu', 'fcos_r18_cpu', 'lienet_cpu', 'deeplabv3plus_r18_dust_cpu']
)
def test_a_config_prints_without_data_and_reads_back_the_same(mine_mm, tmp_path, capsys, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert mine_mm('config', name, '--image-size', 96, '--epochs', 7) == 0
    assert not list(tmp_path.iterdir())
    (file := tmp_path / 'printed.py').write_text(text := capsys.readouterr().out)
    assert '$' not in text
    wanted = load_config(name, {'image_size': 96, 'train_cfg.max_epochs': 7})
    assert load_config(str(file), {}).to_dict() == wanted.to_dict()


def test_a_stock_config_is_written_without_its_data(mine_mm, child, tmp_path):
    assert mine_mm('config', child(RCNN, 'clahe = dict(tiles=4)'), '--out', tmp_path / 'out.py') == 0
    dataset = Config.fromfile(tmp_path / 'out.py').test_dataloader.dataset
    assert (dataset.type, dataset.pipeline[1].type) == ('CocoDataset', 'LuminanceCLAHE')


@pytest.mark.parametrize(
    ('name', 'setting'),
    [
        ('yolov8_n_cpu', dict(image_size=96)),
        ('yolov8_n_cpu', dict(model_scale='s')),
        ('yolov8_n_cpu', dict(mosaic=dict(scale=0.1))),
        ('yolov8_n_cpu', dict(train_dataloader=dict(batch_size=3))),
        ('yolov8_n_cpu', dict(test_pipeline=[dict(type='LoadImageFromFile'), dict(type='PackDetInputs')])),
        ('fcos_r18_cpu', dict(image_size=96)),
        ('lienet_cpu', dict(image_size=96)),
        ('pfvnet-fast_dust_cpu', dict(image_size=96)),
        ('deeplabv3plus_r18_cpu', dict(image_size=96)),
        ('deeplabv3plus_r18_cpu', dict(crop_size=48)),
    ],
)
def test_a_child_of_a_resolved_config_equals_a_child_of_its_source(child, tmp_path, name, setting):
    load_config(name, {}).dump(tmp_path / 'config.py')
    text = '\n'.join(f'{key} = {value!r}' for key, value in setting.items())
    ours, wanted = (
        load_config(child(base, text), {}) for base in (tmp_path / 'config.py', load_config(name, {}).filename)
    )
    for key in ('model', 'train_dataloader', 'resolved_with'):
        assert ours[key] == wanted[key]
    assert ours.test_dataloader.dataset == wanted.test_dataloader.dataset


def test_a_child_of_a_runs_config_runs_at_its_own_size_in_any_command(child, stage_two):
    from mine_mm.apis.checkpoint_model import CheckpointModel

    file = child(stage_two / 'config.py', 'image_size = 96')
    assert values_of(CheckpointModel(stage_two / 'last.pth', config=file).steps, 'scale', 'size') == [(96, 96)] * 2
    assert values_of(config_for_script({}, file).test_dataloader, 'scale', 'size') == [(96, 96)] * 2


@pytest.mark.parametrize('name', ['lowlight', 'dedust'])
def test_a_shipped_name_stands_for_the_enhancers_checkpoint(child, name):
    written = load_config(child(OURS, f'model = dict(enhancer=dict(checkpoint={name!r}))'), {})
    flagged = load_config('yolov8_n_cpu', {'model.enhancer.checkpoint': name})
    assert written.model.enhancer == flagged.model.enhancer == dict(checkpoint=str(SHIPPED_FOLDER / f'{name}.pth'))


def test_an_option_reaches_into_any_list():
    options = {
        'train_pipeline.4.prob': 0.1,
        'custom_hooks.-1.last_epochs': 2,
        'param_scheduler.1.end_factor': 0.3,
        'val_dataloader.dataset.pipeline.1.scale.0': 50,
    }
    config = load_config('yolov8_n_cpu', options)
    assert config.train_dataloader.dataset.pipeline[4].prob == 0.1
    assert (config.custom_hooks[1].last_epochs, config.param_scheduler[1].end_factor) == (2, 0.3)
    assert tuple(config.val_dataloader.dataset.pipeline[1].scale) == (50, 320)
    assert config.test_dataloader.dataset.pipeline[1].scale == (320, 320)


@pytest.mark.parametrize(
    ('key', 'cause'),
    [
        ('train_pipeline.9.prob', 'a list of 6'),
        ('custom_hooks.first.gamma', 'a list of 2'),
        ('train_pipeline[4].prob', 'train_pipeline.4.prob'),
        ('nothing.0.prob', 'no list nothing'),
        ('model.0.prob', 'no list model'),
        ('image_size.0', 'image_size is 320'),
    ],
)
def test_an_option_that_fits_nowhere_is_named(mine_mm, capsys, key, cause):
    assert mine_mm('config', 'yolov8_n_cpu', '--cfg-options', f'{key}=1') == 1
    assert cause in capsys.readouterr().err


def test_image_size_scales_a_stock_config(child):
    config = load_config(child(RCNN), dict(image_size=400))
    assert values_of([config.train_dataloader, config.test_dataloader], 'scale') == [(400, 240)] * 2
    config = load_config(child(DEEPLAB, 'image_size = 256'), {})
    assert values_of(config.train_dataloader, 'scale', 'crop_size') == [(256, 128), (64, 128)]
    assert (config.model.data_preprocessor.size, values_of(config.test_dataloader, 'scale')) == (
        (64, 128),
        [(256, 128)],
    )


def test_a_plain_variable_called_image_size_scales_nothing_else(child):
    text = "image_size = 512\ntrain_dataloader = dict(dataset=dict(pipeline=[dict(type='Resize', scale=image_size)]))"
    config = load_config(child(RCNN, text), {})
    assert values_of([config.train_dataloader, config.test_dataloader], 'scale') == [512, (1333, 800)]


def test_a_stock_config_is_tested_at_the_size_that_it_trained_at(child):
    trained = load_config(file := child(RCNN), dict(image_size=400)).to_dict()
    assert values_of(load_config(file, {}, trained=trained).test_dataloader, 'scale') == [(400, 240)]


def test_epochs_stretch_a_stock_schedule(child):
    config = load_config(child(RCNN), {'train_cfg.max_epochs': 36})
    warm_up, steps = config.param_scheduler
    assert (warm_up.end, steps.end, steps.milestones) == (500, 36, [24, 33])


@pytest.mark.parametrize(('old', 'new'), RENAMED.items())
def test_a_released_name_opens_as_a_config_and_as_a_parent(child, old, new):
    wanted, path = load_config(new, {}).to_dict(), config_root() / f'yolov8_hpc/{old}.py'
    for name in (old, str(path), child(f'mine_mm::yolov8_hpc/{old}.py'), child(path)):
        assert load_config(name, {}).to_dict() == wanted


def test_a_users_config_in_a_clones_folder_counts_as_written(tmp_path, monkeypatch):
    root = shutil.copytree(config_root(), tmp_path / 'configs')
    monkeypatch.setattr('mine_mm.config.files.config_root', lambda: root)
    (file := root / 'yolov8/mine.py').write_text("_base_ = './yolov8_n_cpu.py'\nimage_size = 96")
    trained = dict(resolved_with=dict(image_size=64))
    assert load_config(str(file), {}, trained=trained).resolved_with.image_size == 96
    assert load_config('yolov8_n_cpu', {}, trained=trained).resolved_with.image_size == 64
