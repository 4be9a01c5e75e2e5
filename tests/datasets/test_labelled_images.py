import numpy as np
import pytest
from PIL import Image

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.registry import DATASETS
from mmengine.registry import DefaultScope

from mine_mm.config.loading import load_config


def build(root, split, pipeline, classes=('cat', 'dog'), **settings):
    steps = load_config('yolov8_n_cpu', dict(image_size=64))[pipeline]
    with DefaultScope.overwrite_default_scope('mmdet'):
        described = dict(data=dict(root=str(root)), split=split, metainfo=dict(classes=classes), pipeline=steps)
        return DATASETS.build(dict(type='LabelledImages', test_mode=split != 'train', **described, **settings))


@pytest.fixture
def folder(tmp_path):
    """In each split, a picture stored on its side whose upright top-left quarter is white, and one without boxes."""
    (tmp_path / 'classes.txt').write_text('cat\ndog\n')
    for shade, split in enumerate(('train', 'val')):
        images, labels = tmp_path / 'images' / split, tmp_path / 'labels' / split
        images.mkdir(parents=True), labels.mkdir(parents=True)
        upright = np.full((128, 64, 3), 9 * shade, np.uint8)
        upright[:64, :32] = 255
        exif = Image.Exif()
        exif[0x0112] = 6
        Image.fromarray(np.rot90(upright)).save(images / 'a 转.jpg', exif=exif)
        Image.new('RGB', (40, 40), (shade * 50, 0, 0)).save(images / 'b.png')
        (labels / 'a 转.txt').write_text('1 0.25 0.25 0.5 0.5\n')
        (labels / 'b.txt').write_text('')
    return tmp_path


def test_exif_rotation_moves_no_box_in_training_or_testing(folder):
    training = build(folder, 'train', 'train_pipeline')
    loaded = training.pipeline.transforms[0](training.get_data_info(0))
    assert loaded['instances'][0]['bbox'] == [0, 0, 16, 32]
    tested = build(folder, 'val', 'test_pipeline')[0]
    assert tested['data_samples'].gt_instances.bboxes.tensor.tolist() == [[0, 0, 32, 64]]
    for image in (loaded['img'][..., 0], tested['inputs'][0].numpy()):
        assert image[:30, :14].min() > 200 > 50 > max(image[34:, :32].max(), image[:, 18:32].max())


def test_images_without_boxes_are_kept(folder):
    assert [len(build(folder, 'train', 'train_pipeline').get_cat_ids(n)) for n in range(2)] == [1, 0]


def test_labels_follow_the_models_classes_by_name(folder):
    assert build(folder, 'val', 'test_pipeline', classes=('dog', 'bird', 'cat')).get_cat_ids(0) == [0]


def test_lazy_init_touches_no_disk(tmp_path):
    assert build(tmp_path / 'absent', 'val', 'test_pipeline', lazy_init=True).metainfo['classes'] == ('cat', 'dog')


def test_a_degradation_is_fixed_in_testing_and_spares_the_padding(folder):
    dataset = build(folder, 'val', 'test_pipeline', degradation=dict(type='LowLightSynthesis', model='physical'))
    first, second = dataset[0]['inputs'], dataset[0]['inputs']
    assert first.equal(second)
    assert first[:, :, :32].max() < 114
    assert first[:, :, 32:].unique().tolist() == [114]
