import gc
import json
import os
import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DRAWING_CURVES = ('test_degraded_scores.py', 'test_learning.py')


def pytest_sessionfinish():
    gc.unfreeze()


@pytest.fixture(scope='session', autouse=True)
def frozen_imports():
    """For the session's trainings, which pytest sets up ahead of any module's fixture."""
    import mine_mm.det  # noqa: F401

    gc.freeze()


@pytest.fixture(scope='module', autouse=True)
def quick_trainings(request):
    """Half of a tiny training is mmengine's garbage collections, which walk every imported module, and its curves."""
    from mine_mm.engine.hooks import CurvesHook

    gc.collect()
    gc.freeze()
    with pytest.MonkeyPatch.context() as patch:
        if request.path.name not in DRAWING_CURVES:
            patch.setattr(CurvesHook, '_draw', lambda _, runner: Path(runner.work_dir, 'curves.png').write_text('png'))
        yield


@pytest.fixture(scope='module', autouse=True)
def detection_scope():
    """A runner leaves its toolbox as the default scope, and the next file would build its parts from that one."""
    from mmengine.registry import DefaultScope

    DefaultScope.get_instance(f'test_{uuid.uuid4()}', scope_name='mmdet')


@pytest.fixture
def in_process(monkeypatch):
    """Spares a benchmark the start of a process for each row."""
    monkeypatch.setattr('mine_mm.benchmark.worker.Worker.run', lambda _, job, *args, **kwargs: job(*args, **kwargs))
    monkeypatch.setattr('mine_mm.benchmark.cost.MOST_RUNS', 3)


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

        from mine_mm.config.components import resolve_components
        from mine_mm.config.loading import load_config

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


@pytest.fixture(scope='session')
def sequences(tmp_path_factory):
    """Generated sequences of six frames, with smoke in the first of each split."""
    from mine_mm.demo.smoke import write_smoke_data

    folder = tmp_path_factory.mktemp('sequences')
    write_smoke_data(folder, dict(train=2, val=2))
    return folder


@pytest.fixture(scope='session')
def smoke_run(mine_mm, sequences, tiny, tmp_path_factory):
    """The folder of a short training of YOLOv8n-HPC on relative motion."""
    folder = tmp_path_factory.mktemp('smoke')
    flags = ['--data', sequences, '--work-dir', folder, *tiny, '--cfg-options', 'fusion.noise_floor=2']
    assert mine_mm('train', 'yolov8-hpc_n_40e_relative-motion', *flags) == 0
    return folder


@pytest.fixture(scope='session')
def faces(tmp_path_factory):
    """Generated coal faces whose masks name no classes. Five training images leave a last batch of one."""
    from mine_mm.demo.coal_face import write_coal_face_data

    folder = tmp_path_factory.mktemp('faces')
    write_coal_face_data(folder, dict(train=5, val=2, test=3))
    (folder / 'classes.txt').unlink()
    return folder


@pytest.fixture(scope='session')
def dedust(mine_mm, faces, tiny, tmp_path_factory):
    """The checkpoint of a short training of PFVnet-fast behind CLAHE."""
    folder = tmp_path_factory.mktemp('dedust')
    options = ['--cfg-options', 'model.generator.thumbnail=32', 'model.generator.pmc_depths=[1,1,0]', 'clahe.tiles=4']
    assert mine_mm('train', 'clahe_pfvnet-fast_dust_cpu', '--data', faces, '--work-dir', folder, *tiny, *options) == 0
    return folder / 'last.pth'


@pytest.fixture(scope='session')
def segmentor(mine_mm, faces, tiny, tmp_path_factory):
    """The checkpoint of a short training of DeepLabV3+ alone."""
    folder = tmp_path_factory.mktemp('segmentor')
    flags = ['--data', faces, '--classes', 'rock', 'coal', '--work-dir', folder, *tiny]
    assert (
        mine_mm('train', 'deeplabv3plus_r18_cpu', *flags, '--cfg-options', 'model.pretrained=None', 'crop_size=48') == 0
    )
    return folder / 'last.pth'


@pytest.fixture(scope='session')
def awake(tmp_path_factory):
    """Copy a barely trained checkpoint, with norms fitted to a picture, so that its results depend on the input."""

    def wake(path, picture):
        import cv2
        import torch

        from mine_mm.apis.checkpoint_model import CheckpointModel
        from mine_mm.deploy.checking import checked_pictures

        model = CheckpointModel(path, image_size=160)
        pictures = [picture, *checked_pictures(model.description.fusion)]
        for module in model.network.modules():
            if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
                module.train().momentum = 1.0
        with torch.no_grad():
            model.network(torch.cat([model.batch(cv2.resize(each, (200, 160)))['inputs'] for each in pictures]))
        weights = model.network.state_dict()
        for name, value in weights.items():
            if 'class_branches' in name and name.endswith('.2.bias'):
                value.fill_(-3)
        kept = {key: weights[key] for key in model.checkpoint['state_dict']}
        torch.save(
            dict(meta=model.checkpoint['meta'], state_dict=kept), copy := tmp_path_factory.mktemp('awake') / 'model.pth'
        )
        return copy

    return wake


@pytest.fixture(scope='session')
def photo():
    from skimage import data

    return data.astronaut()[::2, 40::2, ::-1].copy()


@pytest.fixture(scope='session')
def checkpoints(awake, photo, stage_two, smoke_run, segmentor, dedust):
    """One for each pipeline, and an enhancer's."""
    paths = dict(workers=stage_two / 'last.pth', smoke=smoke_run / 'last.pth', coal=segmentor)
    return {name: awake(path, photo) for name, path in paths.items()} | dict(enhancer=dedust)


@pytest.fixture(scope='session')
def write_video():
    """Write BGR frames losslessly, at 10 a second. `ticks` are the frames' places in time."""

    def write(path, frames, ticks=None):
        from fractions import Fraction

        import av

        with av.open(str(path), 'w') as container:
            stream = container.add_stream('ffv1', rate=10, pix_fmt='bgr0')
            for number, image in enumerate(frames):
                if not number:
                    stream.codec_context.height, stream.codec_context.width = image.shape[:2]
                frame = av.VideoFrame.from_ndarray(image, format='bgr24')
                frame.pts, frame.time_base = ticks[number] if ticks else number, Fraction(1, 10)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write


@pytest.fixture
def child(tmp_path):
    """Write a config that inherits from a file, or from a name with `::`."""

    def write(base, text=''):
        file = tmp_path / f'child_{len(list(tmp_path.glob("child_*")))}.py'
        file.write_text(f'_base_ = {str(base)!r}\n{text}\n', encoding='utf-8')
        return str(file)

    return write


@pytest.fixture(scope='session')
def coco_of(tmp_path_factory):
    """The setting of a stock `CocoDataset` of the first images in a folder, each with one box of each class."""

    def make(folder, count, classes=('cart', 'door')):
        from PIL import Image

        files = sorted(folder.rglob('*.jpg'))[:count]
        sizes = [dict(zip(('width', 'height'), Image.open(file).size, strict=True)) for file in files]
        images = [dict(id=n, file_name=str(file.relative_to(folder)), **sizes[n]) for n, file in enumerate(files)]
        boxes = [
            dict(image_id=n, category_id=label + 1, bbox=[10 + 50 * label, 10, 40, 60], area=2400, iscrowd=0)
            for n in range(len(files))
            for label in range(len(classes))
        ]
        labels = dict(
            images=images,
            annotations=[dict(box, id=n + 1) for n, box in enumerate(boxes)],
            categories=[dict(id=label + 1, name=name) for label, name in enumerate(classes)],
        )
        (file := tmp_path_factory.mktemp('coco') / 'labels.json').write_text(json.dumps(labels))
        return dict(type='CocoDataset', data_root=str(folder), ann_file=str(file), data_prefix=dict(img=''))

    return make
