"""What an exported model and a checkpoint have in common."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from mine_mm.errors import UserError

from .description import Description
from .results import Detections, Enhancement, Result, Segmentation


class Model:
    """Call it on one BGR uint8 picture. If `description.fusion` is set, that must be a fused one."""

    description: Description
    device: Any = 'cpu'  # as text, where it runs

    @property
    def shares_cores(self) -> bool:
        """Whether to run a picture on each core. Maps at a picture's full size take too much memory for that."""
        return False

    def detect(self, bgr: np.ndarray, score_thr: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Boxes in the picture's pixels, scores and labels. Those under `score_thr` may be left out."""
        raise NotImplementedError

    def segment(self, bgr: np.ndarray) -> np.ndarray:
        """Labels, at the picture's size."""
        raise NotImplementedError

    def enhance(self, bgr: np.ndarray) -> np.ndarray:
        """RGB in [0, 1], (3, H, W), at the picture's size."""
        raise NotImplementedError

    def __call__(self, bgr: np.ndarray, *, score_thr: float | None = None) -> Result:
        """Detections are cut at `score_thr`, or else at the threshold that training picked."""
        about = self.description
        picture = about.prefilter(check_picture(bgr))
        if about.task == 'enhancement':
            planes = [cv2.addWeighted(plane, 255, plane, 0, 0, dtype=cv2.CV_8U) for plane in self.enhance(picture)]
            return Enhancement(image=bgr, enhanced=cv2.merge(planes[::-1]))
        if about.task == 'segmentation':
            mask = self.segment(picture).astype(np.uint8)
            return Segmentation(image=bgr, classes=about.classes, mask=mask, contact=about.contact)
        score_thr = about.threshold or 0 if score_thr is None else score_thr
        boxes, scores, labels = self.detect(picture, score_thr)
        boxes, is_inside = clip_to_picture(boxes, bgr.shape)
        is_kept = (scores >= score_thr) & (scores > 0)
        order = np.argsort(-scores, kind='stable')
        order = order[(is_kept & is_inside)[order]]
        return Detections(
            image=bgr, classes=about.classes, boxes=boxes[order], scores=scores[order], labels=labels[order].astype(int)
        )


def clip_to_picture(boxes: np.ndarray, shape: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The clipped boxes, and which of them still have an area. mmdet's heads clip only to the padded input."""
    boxes = boxes.clip(0, np.tile(shape[1::-1], 2)).astype(np.float32)
    return boxes, (boxes[:, 2:] > boxes[:, :2]).all(1)


def check_picture(bgr: np.ndarray) -> np.ndarray:
    if not (isinstance(bgr, np.ndarray) and bgr.dtype == np.uint8 and bgr.shape[2:] == (3,) and bgr.size):
        given = f'{bgr.dtype} of shape {bgr.shape}' if isinstance(bgr, np.ndarray) else f'a {type(bgr).__name__}'
        raise UserError(f'A picture is {given}. Give BGR uint8, height x width x 3, as cv2.imread does.')
    return np.ascontiguousarray(bgr)
