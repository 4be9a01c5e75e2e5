import cv2
import numpy as np
import pytest
import torch

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.structures.bbox import HorizontalBoxes

from mine_mm.datasets.transforms.miners import RandomMiningHelmets, RandomSteepView
from mine_mm.datasets.transforms.mosaic import ObjectMosaic
from mine_mm.models.data_preprocessors.camera_effects import EFFECTS, BatchCameraEffects

MEAN, STD = [120.0, 110.0, 100.0], [60.0, 50.0, 40.0]
NONE = {effect.__name__: 0 for effect in EFFECTS}
YELLOW = (0, 220, 255)


@pytest.fixture(autouse=True)
def seeded():
    np.random.seed(0)
    torch.manual_seed(0)


def helmet_photo(label=0):
    """A yellow ellipse on blue, and an ignored box of the next class over the whole image."""
    image = np.full((120, 160, 3), (200, 60, 20), np.uint8)
    cv2.ellipse(image, (70, 50), (30, 20), 0, 0, 360, YELLOW, -1)
    boxes = HorizontalBoxes(np.array([[40, 30, 101, 71], [0, 0, 160, 120]], 'f4'))
    labels = np.array([label, label + 1])
    return dict(img=image, gt_bboxes=boxes, gt_bboxes_labels=labels, gt_ignore_flags=np.array([False, True]))


def extent(mask):
    y, x = mask.nonzero()
    return [x.min(), y.min(), x.max() + 1, y.max() + 1]


@pytest.mark.parametrize('name', NONE)
def test_an_effect_changes_its_share_of_a_batch_and_stays_a_picture(photo, name):
    image = torch.from_numpy(photo[:64, :96].copy()).permute(2, 0, 1)
    mean, std = (torch.tensor(values).view(3, 1, 1) for values in (MEAN, STD))
    inputs = ((image - mean) / std).repeat(8, 1, 1, 1)
    outputs = BatchCameraEffects(MEAN, STD, **NONE | {name: 0.25})(inputs, None)[0]
    assert ((outputs - inputs).abs().amax((1, 2, 3)) > 1e-3).sum() == 2
    pixels = outputs * std + mean
    assert pixels.min() > -0.01 and pixels.max() < 255.01
    assert all(torch.corrcoef(torch.stack([each[1].flatten(), image[1].flatten()]))[0, 1] > 0.3 for each in pixels)


def test_a_steep_view_keeps_each_box_on_its_object_and_an_ignored_one_over_the_photo():
    for _ in range(20):
        view = RandomSteepView(prob=1)(helmet_photo())
        box, ignored = view['gt_bboxes'].numpy()
        np.testing.assert_allclose(box, extent(view['img'][..., 2] > 180), atol=1.5)
        np.testing.assert_allclose(ignored, extent(view['img'][..., 0] > 160), atol=2.5)


def test_only_a_helmets_shell_is_blackened():
    before = helmet_photo()['img']
    after = RandomMiningHelmets(0, black=1, lamp=0)(helmet_photo())['img']
    assert after[40:60, 60:80].max() < 90
    assert (after == before)[(before != YELLOW).any(2)].all()
    assert (RandomMiningHelmets(1, black=1, lamp=1)(helmet_photo())['img'] == before).all()


def test_every_pixel_of_a_tile_stays_under_its_ignored_box():
    for _ in range(40):
        tiles = helmet_photo() | dict(mix_results=[helmet_photo() for _ in range(3)])
        mosaic = ObjectMosaic(96, zooms=(0.2, 4), prob=0.8, shift=0.3)(tiles)
        uncovered = (mosaic['img'] != 114).any(2)
        for x1, y1, x2, y2 in mosaic['gt_bboxes'].numpy()[mosaic['gt_ignore_flags']].round().astype(int):
            uncovered[y1:y2, x1:x2] = False
        assert not uncovered.any()


@pytest.mark.parametrize(('size', 'side'), [(64, 64), (96, 96), (240, 96)])
def test_a_crop_keeps_its_pixels_at_any_larger_input_size(size, side):
    tiles = helmet_photo() | dict(mix_results=[helmet_photo() for _ in range(3)])
    assert ObjectMosaic(size, crop=96)(tiles)['img'].shape == (side, side, 3)
