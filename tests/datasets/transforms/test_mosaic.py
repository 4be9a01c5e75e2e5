from types import SimpleNamespace

import numpy as np
import pytest

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.structures.bbox import HorizontalBoxes
from mmengine.dataset import Compose
from torch.utils.data import DataLoader

from mine_mm.datasets.transforms.mosaic import MosaicAffine
from mine_mm.engine.hooks.close_mosaic import CloseMosaicHook


def tile(label):
    """A black picture of its own shape, with one box that is filled with a grey level of its own."""
    image = np.zeros((96 - 10 * label, 66 + 10 * label, 3), np.uint8)
    image[10:50, 20:60] = 200 + 10 * label
    boxes = HorizontalBoxes(np.array([[20, 10, 60, 50]], np.float32))
    return dict(img=image, gt_bboxes=boxes, gt_bboxes_labels=np.array([label]), gt_ignore_flags=np.array([False]))


@pytest.mark.parametrize('count', [1, 4])
def test_boxes_follow_their_pixels(count):
    np.random.seed(0)
    checked = 0
    for _ in range(60):
        out = MosaicAffine(96)({**tile(0), 'mix_results': [tile(label) for label in range(1, count)]})
        assert out['img'].shape == (96, 96, 3)
        for box, label in zip(out['gt_bboxes'].numpy(), out['gt_bboxes_labels'], strict=True):
            square = out['img'][..., 0] == 200 + 10 * label
            y, x = (square & np.roll(square, 1, 0) & np.roll(square, 1, 1)).nonzero()  # without stray blended edges
            np.testing.assert_allclose(box, [x.min(), y.min(), x.max() + 1, y.max() + 1], atol=2.5)
            checked += 1
    assert checked >= 60


class TileCounts:
    def __init__(self):
        self.pipeline = Compose([MosaicAffine(32)])

    def __len__(self):
        return 1

    def __getitem__(self, index):
        return 1 + self.pipeline.transforms[0].extra_samples


def test_the_mosaic_ends_in_persistent_workers_too():
    loader, counts = (
        DataLoader(TileCounts(), num_workers=1, persistent_workers=True, multiprocessing_context='fork'),
        [],
    )
    for epoch in range(4):
        CloseMosaicHook(last_epochs=2).before_train_epoch(
            SimpleNamespace(epoch=epoch, max_epochs=4, train_dataloader=loader)
        )
        counts += [int(count) for count in loader]
    assert counts == [4, 4, 1, 1]
