"""One frame's result as the rules see it: in shares of the frame, and by what each class means to the camera."""

import re
from collections.abc import Collection, Sequence

import cv2
import numpy as np

from mine_mm.runtime import Detections, Segmentation

from .settings import Camera

HEADS_TO_A_PERSON = 8  # in height
COVERED = 0.5  # of the smaller box, since some models box the helmet alone and others the head with it


def _plain(name: str) -> str:
    return re.sub('[ _-]', '', name.casefold())


def are_called(classes: Sequence[str], camera: Camera, *names: str) -> np.ndarray:
    """A role, such as `person`, stands for all its names. Case, spaces, hyphens and underscores make no difference."""
    wanted = {_plain(each) for name in names for each in camera.classes.get(_plain(name), [name])}
    return np.array([_plain(name) in wanted for name in classes], bool)


def _inside(polygon: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.array([cv2.pointPolygonTest(polygon, point, False) >= 0 for point in points.tolist()], bool)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """What each pair of boxes shares, over the smaller one's area."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (first, second)]
    return sides.clip(0).prod(2) / np.minimum.outer(*areas).clip(1e-12)  # (first, second)


class Scene:
    """Its methods give rows of `found`. A person's place is that of their feet, and anything else's its centre.

    `new_ids` are the tracks that began with this frame, and so may be a model's slip.
    """

    def __init__(self, found: Detections, camera: Camera, threshold: float, new_ids: Collection[int] = ()) -> None:
        self.found, self.camera = found, camera
        self.boxes = found.boxes / np.tile(found.image.shape[1::-1], 2)
        self.ids = np.arange(1, len(found) + 1) if found.ids is None else found.ids
        self.is_confirmed = ~np.isin(self.ids, list(new_ids))
        self.is_sure = found.scores >= threshold
        centres, is_person, is_head = self.boxes.reshape(-1, 2, 2).mean(1), self._are('person'), self._are('head')
        self.places = np.column_stack([centres[:, 0], np.where(is_person, self.boxes[:, 3], centres[:, 1])])
        heights = (self.boxes[:, 3] - self.boxes[:, 1]) * np.where(is_head, HEADS_TO_A_PERSON, 1)
        self._counts = self.is_sure & ((heights >= camera.min_person_height) | ~(is_person | is_head))
        for polygon in camera.ignore:
            self._counts &= ~_inside(polygon, centres)
        helmets = self.is_sure & self._are('helmet')
        is_better = found.scores[helmets] > found.scores[is_head, None]
        self._counts[is_head] &= ~(is_better & (overlaps(self.boxes[is_head], self.boxes[helmets]) >= COVERED)).any(1)

    def _are(self, *names: str) -> np.ndarray:
        return are_called(self.found.classes, self.camera, *names)[self.found.labels]

    def of(self, names: Sequence[str], zone: str | None = None) -> np.ndarray:
        rows = np.flatnonzero(self._counts & self._are(*names))
        return rows if zone is None else rows[_inside(self.camera.zones[zone], self.places[rows])]

    def no_helmet(self) -> np.ndarray:
        """Bare heads that no better-scoring helmet covers. A head is often seen without its body."""
        return self.of(['head'])


def share_of(found: Segmentation, camera: Camera, names: Sequence[str], zone: str | None) -> float:
    """Of the zone, or else of the frame, less what the camera ignores."""
    region = np.full(found.mask.shape, zone is None, np.uint8)
    if zone is not None:
        cv2.fillPoly(region, [(camera.zones[zone] * region.shape[::-1]).round().astype(np.int32)], (1,))
    counts = cv2.calcHist([found.mask], [0], camera.without_ignored(region), [256], [0, 256]).ravel()
    return float(counts[: len(found.classes)][are_called(found.classes, camera, *names)].sum() / max(counts.sum(), 1))
