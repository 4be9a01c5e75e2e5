"""Each pipeline overfits a few generated pictures, through the command and its packaged config.

Processors round differently, so each floor lies under what three seeds reach, and far over an untrained model's score:
that is an mAP50 of 0, an mIoU of 27, a gain of 0 dB, and a mean level of 0.25.
"""

import cv2
import numpy as np
import pytest

from mine_mm.apis import Inferencer
from mine_mm.apis.testing import test as run_test
from mine_mm.data.images import write_image
from mine_mm.datasets.transforms import DustMistSynthesis
from mine_mm.demo.coal_face import write_coal_face_data
from mine_mm.demo.roadway import write_roadway_data
from mine_mm.demo.smoke import write_smoke_data

STEADY = ['param_scheduler=None', 'custom_hooks=[]', 'val_dataloader=None', 'default_hooks.checkpoint.interval=1000']
# No augmentation of place, and norms whose statistics keep up with so short a run.
DETECTOR = [
    *('mosaic.mosaic=False', 'mosaic.scale=0.0', 'mosaic.shift=0.0', 'train_dataloader.dataset.pipeline.4.prob=0.0'),
    *(
        f'model.{part}.norm_cfg.{pair}'
        for part in ('backbone', 'neck', 'bbox_head')
        for pair in ('type=BN', 'momentum=0.5')
    ),
]


@pytest.fixture
def train(mine_mm, tmp_path):
    """Train on `tmp_path / 'data'`, and give the checkpoint."""

    def run(config, *options, size, epochs):
        flags = ['--data', tmp_path / 'data', '--work-dir', tmp_path / 'run', '--image-size', size, '--epochs', epochs]
        assert mine_mm('train', config, *flags, '--seed', 0, '--batch-size', 8, '--cfg-options', *STEADY, *options) == 0
        return tmp_path / 'run/last.pth'

    return run


@pytest.fixture
def overfit(train, tmp_path):
    """The scores of a test on the training pictures."""

    def run(config, write, count, *options, **schedule):
        write(tmp_path / 'data', dict(train=count, val=1))
        write(tmp_path / 'same', dict(test=count))
        checkpoint = train(config, *options, **schedule)
        return run_test(config, checkpoint, {'data.root': str(tmp_path / 'same')}, work_dir=tmp_path / 'test')

    return run


def test_a_detector_learns_workers_behind_an_enhancer(overfit, stage_one):
    # The other classes are too small at this size to hold a point of the head.
    options = *DETECTOR, f'model.enhancer.checkpoint={stage_one / "last.pth"}', 'data.classes=[worker]'
    scores = overfit('lienet_yolov8-hfe_n_cpu', write_roadway_data, 4, *options, size=96, epochs=70)
    assert scores['mAP50'] > 0.8


def test_a_detector_learns_smoke_from_fused_frames(overfit):
    assert (
        overfit('yolov8-hpc-slim_n_40e_relative-motion', write_smoke_data, 1, *DETECTOR, size=96, epochs=60)['mAP50']
        > 0.8
    )


def test_a_segmentor_learns_coal_from_rock(overfit):
    options = 'model.pretrained=None', 'crop_size=48'
    assert overfit('deeplabv3plus_r18_cpu', write_coal_face_data, 4, *options, size=64, epochs=30)['mIoU'] > 65


def test_an_enhancer_learns_to_remove_dust_from_pairs(train, photo, tmp_path):
    clean = [cv2.resize(picture, (64, 64)) for picture in (photo, photo[:128, :128], photo[128:], photo[:, 100:])]
    dusty = [DustMistSynthesis('high', fixed=True)(dict(img=picture))['img'] for picture in clean]
    for split in ('train', 'val'):
        for number, pair in enumerate(zip(dusty, clean, strict=True)):
            for folder, picture in zip(('input', 'target'), pair, strict=True):
                write_image(
                    tmp_path / f'data/{split}/{folder}/{number}.png', picture if split == 'train' else 255 - picture
                )
    checkpoint = train('pfvnet-fast_cpu', 'model.generator.thumbnail=32', size=64, epochs=50)
    results = zip(Inferencer(checkpoint)(dusty), clean, strict=True)
    assert np.mean([cv2.PSNR(each.enhanced, true) - cv2.PSNR(each.image, true) for each, true in results]) > 5


def test_an_enhancer_learns_its_exposure_from_dark_pictures_alone(train, tmp_path):
    write_roadway_data(tmp_path / 'data', dict(train=4, val=1))
    results = Inferencer(train('lienet_cpu', size=64, epochs=40))(tmp_path / 'data/images/train')
    assert np.mean([result.enhanced.mean() / 255 for result in results]) == pytest.approx(0.46, abs=0.06)
