import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope='session')
def shared_data():
    folder = os.environ.get('MINE_MM_TEST_DATA')
    if not folder or not Path(folder).is_dir():
        pytest.skip('MINE_MM_TEST_DATA does not name the folder of public data sets')
    return Path(folder).absolute()


@pytest.fixture(scope='session')
def repository():
    return ROOT


@pytest.fixture(scope='session')
def scenes(tmp_path_factory):
    """Generated scenes in YOLO form, with four classes. The test split's size is odd."""
    from mine_mm.demo.roadway import write_roadway_data

    folder = tmp_path_factory.mktemp('scenes')
    write_roadway_data(folder, dict(train=8, val=3, test=5))
    return folder


@pytest.fixture(scope='session')
def mine_mm():
    """Run the command in this process, and give its exit code."""
    from mine_mm.cli.main import main

    return lambda *words: main([str(word) for word in words])


@pytest.fixture(scope='session')
def tiny():
    """Flags that make a training take about a second."""
    return ['--image-size', 64, '--batch-size', 4, '--epochs', 2]


@pytest.fixture(scope='session')
def stage_one(mine_mm, scenes, tiny, tmp_path_factory):
    """The folder of a short training of LIENet."""
    folder = tmp_path_factory.mktemp('stage_one')
    assert mine_mm('train', 'lienet_cpu', '--data', scenes, '--work-dir', folder, *tiny) == 0
    return folder


@pytest.fixture(scope='session')
def stage_two(mine_mm, scenes, tiny, stage_one, tmp_path_factory):
    """The folder of a short training of LIENet, frozen, before YOLOv8n-HFE."""
    folder = tmp_path_factory.mktemp('stage_two')
    flags = ['--data', scenes, '--work-dir', folder, '--enhancer', stage_one / 'last.pth', *tiny]
    assert mine_mm('train', 'lienet_yolov8-hfe_n_cpu', *flags, '--cfg-options', 'train_cfg.val_interval=1') == 0
    return folder


@pytest.fixture(scope='session')
def build_model():
    """Build the model of a config, with dotted overrides."""

    def build(name, **overrides):
        from mmengine.registry import MODELS, DefaultScope

        from mine_mm.engine.config_files import load_config
        from mine_mm.engine.resolve import resolve_components

        config = load_config(str(name), overrides)
        resolve_components(config)
        with DefaultScope.overwrite_default_scope(config.default_scope):
            return MODELS.build(config.model)

    return build


@pytest.fixture(scope='session')
def make_samples():
    """mmdet's samples for images of one size, from a list of (x1, y1, x2, y2, label) for each."""

    def make(objects, size):
        import torch
        from mmdet.structures import DetDataSample
        from mmengine.structures import InstanceData

        samples = []
        for rows in objects:
            rows = torch.tensor(rows, dtype=torch.float).reshape(-1, 5)
            shapes = dict.fromkeys(('img_shape', 'ori_shape', 'pad_shape', 'batch_input_shape'), size)
            sample = DetDataSample(metainfo=dict(scale_factor=(1.0, 1.0), **shapes))
            sample.gt_instances = InstanceData(bboxes=rows[:, :4], labels=rows[:, 4].long())
            samples.append(sample)
        return samples

    return make
