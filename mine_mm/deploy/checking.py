"""Holding an export against its checkpoint, from the raw image to the result."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from skimage import data as photos
from torchvision.ops import box_iou

from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion
from mine_mm.runtime import Detections, Segmentation
from mine_mm.runtime.model import Model

DETECTIONS_COMPARED = 20  # the best of each side, on each image
SCORE_FLOOR = 0.002  # twice the graph's own cut, so that no detection is compared at its edge
LEAST_SHARES = {'detection': 0.9, 'segmentation': 0.995, 'enhancement': 0.999}  # near ties make NMS keep other boxes
UNITS = {'detection': 'boxes', 'segmentation': 'pixels', 'enhancement': 'pixels'}


def traced_picture() -> np.ndarray:
    return np.ascontiguousarray(photos.rocket()[..., ::-1])


def checked_pictures(fusion: Fusion | None) -> list[np.ndarray]:
    """Photos that come with scikit-image, lit and dark, in other shapes than the traced one."""
    lit = [cv2.resize(photos.astronaut()[..., ::-1], (451, 395)), np.ascontiguousarray(photos.coffee()[:301, :, ::-1])]
    pictures = [*lit, *(picture // 6 for picture in lit)]
    if not fusion:
        return pictures
    return [fusion.fuse([_with_puff(picture, time) for time in range(fusion.num_frames)]) for picture in pictures]


def _with_puff(picture: np.ndarray, time: int) -> np.ndarray:
    puff = cv2.circle(np.zeros_like(picture), (150 + 14 * time, 200 - 8 * time), 20 + 4 * time, (40, 40, 40), -1)
    return cv2.add(picture, cv2.blur(puff, (21, 21)))


def check_export(checkpoint: Model, exported: Model, pictures: Sequence[np.ndarray]) -> str:
    """Raise unless they agree, and say how far they do."""
    task = checkpoint.description.task
    agreed = np.concatenate(
        [_agreement(*(model(each, score_thr=0) for model in (checkpoint, exported))) for each in pictures]
    )
    summary = f'{agreed.sum():,} of {agreed.size:,} {UNITS[task]} agree with the checkpoint, on {len(pictures)} images'
    if agreed.sum() < LEAST_SHARES[task] * agreed.size:
        raise UserError(
            f'The export is wrong, and was not kept: only {summary}. If the model has steps that depend on the '
            "input's size, as a tiled PFVnet has, export it with --shape."
        )
    return summary if agreed.size else 'neither it nor the checkpoint found anything. Check it with --sample IMAGE'


def _agreement(ours: Any, theirs: Any) -> np.ndarray:
    if isinstance(ours, Detections):
        return np.concatenate([_found_again(ours, theirs), _found_again(theirs, ours)])
    if isinstance(ours, Segmentation):
        return (ours.mask == theirs.mask).ravel()
    return (cv2.absdiff(ours.enhanced, theirs.enhanced).max(2) <= 1).ravel()


def _found_again(wanted: Detections, found: Detections) -> np.ndarray:
    count = min(int((wanted.scores > SCORE_FLOOR).sum()), DETECTIONS_COMPARED)
    overlaps = box_iou(torch.from_numpy(wanted.boxes[:count]), torch.from_numpy(found.boxes)).numpy()
    scores, labels = wanted.scores[:count, None], wanted.labels[:count, None]
    return ((overlaps > 0.95) & (labels == found.labels) & np.isclose(found.scores, scores, rtol=0.02)).any(1)
