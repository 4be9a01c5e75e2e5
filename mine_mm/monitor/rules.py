"""What in a frame's detections is worth an alarm, and when an alarm starts and ends."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from mine_mm.runtime import Detections

from .settings import Camera

DELAYS = {'smoke': (2.0, 10.0), 'no_helmet': (2.0, 5.0), 'zone': (0.3, 3.0)}  # seconds to start, and to end
NEEDS = {'smoke': 'smoke', 'no_helmet': 'head', 'zone': 'person'}  # the role of which a model must have a class
HEADS_TO_A_PERSON = 8  # in height
COVERED = 0.5  # of the smaller box, since some models box the helmet alone and others the head with it


@dataclasses.dataclass
class Alarm:
    """Starts once a thing has been seen `start` seconds longer than it was missed, and ends after `end` unseen."""

    start: float
    end: float
    is_on: bool = False
    _evidence: float = 0
    _unseen: float = 0
    _was_seen: bool = False

    def update(self, is_seen: bool, seconds: float) -> bool:
        """Take in a look, `seconds` after the last, and tell whether `is_on` changed. One look starts nothing."""
        was_on, seconds = self.is_on, seconds if self._was_seen or self._evidence or self.is_on else 0
        self._was_seen = is_seen
        self._evidence = max(self._evidence + (seconds if is_seen else -seconds), 0)
        self._unseen = 0 if is_seen else self._unseen + seconds
        self.is_on = self._unseen < self.end if was_on else self._evidence >= self.start - 1e-6
        if self.is_on:
            self._evidence = 0
        return self.is_on != was_on


def _plain(name: str) -> str:
    return re.sub('[ _-]', '', name.casefold())


def has_role(classes: Sequence[str], camera: Camera, role: str) -> np.ndarray:
    """Case, spaces, hyphens and underscores make no difference."""
    return np.array([_plain(name) in map(_plain, camera.classes[role]) for name in classes], bool)


def _inside(polygon: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.array([cv2.pointPolygonTest(polygon, point, False) >= 0 for point in points.tolist()], bool)


def _overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """What each pair of boxes shares, over the smaller one's area."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (first, second)]
    return sides.clip(0).prod(2) / np.minimum.outer(*areas).clip(1e-12)  # (first, second)


class Scene:
    """One frame's detections, in shares of the frame. Each rule gives the indices of those that break it."""

    def __init__(self, found: Detections, camera: Camera, threshold: float) -> None:
        self.found, self.camera, self.threshold = found, camera, threshold
        self.boxes = found.boxes / np.tile(found.image.shape[1::-1], 2)

    def _of(self, role: str) -> np.ndarray:
        is_kept = has_role(self.found.classes, self.camera, role)[self.found.labels]
        return np.flatnonzero(is_kept & (self.found.scores >= self.threshold))

    def _watched(self, indices: np.ndarray) -> np.ndarray:
        for polygon in self.camera.ignore:
            indices = indices[~_inside(polygon, self.boxes[indices].reshape(-1, 2, 2).mean(1))]
        return indices

    def _tall(self, indices: np.ndarray, to_a_person: float = 1) -> np.ndarray:
        heights = self.boxes[indices, 3] - self.boxes[indices, 1]
        return indices[heights * to_a_person >= self.camera.min_person_height]

    def smoke(self) -> np.ndarray:
        return self._watched(self._of('smoke'))

    def no_helmet(self) -> np.ndarray:
        """Bare heads that no better-scoring helmet covers. A head is often seen without its body."""
        heads, helmets, scores = self._of('head'), self._of('helmet'), self.found.scores
        covers = _overlaps(self.boxes[heads], self.boxes[helmets]) >= COVERED
        is_covered = (covers & (scores[helmets] > scores[heads, None])).any(1)
        return self._tall(self._watched(heads[~is_covered]), HEADS_TO_A_PERSON)

    def zone(self, polygon: np.ndarray) -> np.ndarray:
        """A person is where their feet are."""
        people = self._tall(self._watched(self._of('person')))
        return people[_inside(polygon, np.column_stack([self.boxes[people][:, ::2].mean(1), self.boxes[people, 3]]))]


@dataclasses.dataclass
class Rule:
    kind: str
    find: Callable[[Scene], np.ndarray]
    zone: str | None = None

    def __post_init__(self) -> None:
        self.alarm = Alarm(*DELAYS[self.kind])


def rules_for(camera: Camera, classes: Sequence[str], kinds: Sequence[str]) -> list[Rule]:
    """Those of `kinds` that a model with these classes can judge."""
    rules = [Rule('smoke', Scene.smoke), Rule('no_helmet', Scene.no_helmet)]
    rules += [Rule('zone', partial(Scene.zone, polygon=polygon), name) for name, polygon in camera.zones.items()]
    return [rule for rule in rules if rule.kind in kinds and has_role(classes, camera, NEEDS[rule.kind]).any()]
