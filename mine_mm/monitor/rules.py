"""What in a frame's detections is worth an alarm, and when an alarm starts and ends."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from mine_mm.runtime import Detections

from .settings import Camera

DELAYS = {'smoke': (2.0, 10.0), 'no_helmet': (2.0, 5.0), 'zone': (0.3, 3.0)}  # seconds to start, and to end
NEEDS = {'smoke': ('smoke',), 'no_helmet': ('person', 'helmet'), 'zone': ('person',)}
HELMET_SHARE = 0.6  # of the threshold: a doubtful helmet is still not a bare head
TOP_MARGIN = 0.005  # a person who reaches this near the frame's top may have their head outside it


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


def has_role(classes: Sequence[str], camera: Camera, role: str) -> np.ndarray:
    return np.array([name.casefold() in map(str.casefold, camera.classes[role]) for name in classes])


def _inside(polygon: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.array([cv2.pointPolygonTest(polygon, point, False) >= 0 for point in points.tolist()], bool)


def without_helmet(people: np.ndarray, helmets: np.ndarray) -> np.ndarray:
    """Which of the boxes `people` have no helmet at their top. A helmet counts for one person, the nearest first."""
    sizes, centres = (people[:, 2:] - people[:, :2])[:, None], (helmets[:, :2] + helmets[:, 2:]) / 2
    across = abs(centres[:, 0] - people[:, [0, 2]].mean(1, keepdims=True)) / sizes[..., 0]  # (people, helmets)
    down = abs(helmets[:, 1] - people[:, [1]]) / sizes[..., 1]
    distances = np.where((across < 0.6) & (down < 0.25), across + 3 * down, np.inf)
    is_bare = np.ones(len(people), bool)
    while np.isfinite(distances).any():
        person, helmet = np.unravel_index(distances.argmin(), distances.shape)
        is_bare[person], distances[person], distances[:, helmet] = False, np.inf, np.inf
    return is_bare


class Scene:
    """One frame's detections, in shares of the frame. Each rule gives the indices of those that break it."""

    def __init__(self, found: Detections, camera: Camera, threshold: float) -> None:
        self.found, self.camera, self.threshold = found, camera, threshold
        self.boxes = found.boxes / np.tile(found.image.shape[1::-1], 2)

    def _of(self, role: str, share: float = 1) -> np.ndarray:
        is_kept = has_role(self.found.classes, self.camera, role)[self.found.labels]
        return np.flatnonzero(is_kept & (self.found.scores >= share * self.threshold))

    def _watched(self, indices: np.ndarray) -> np.ndarray:
        for polygon in self.camera.ignore:
            indices = indices[~_inside(polygon, self.boxes[indices].reshape(-1, 2, 2).mean(1))]
        return indices

    def _tall(self, people: np.ndarray) -> np.ndarray:
        return people[self.boxes[people, 3] - self.boxes[people, 1] >= self.camera.min_person_height]

    def smoke(self) -> np.ndarray:
        return self._watched(self._of('smoke'))

    def no_helmet(self) -> np.ndarray:
        people = self._of('person')
        bare = people[without_helmet(self.boxes[people], self.boxes[self._of('helmet', HELMET_SHARE)])]
        return self._tall(self._watched(bare[self.boxes[bare, 1] > TOP_MARGIN]))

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
    return [
        rule
        for rule in rules
        if rule.kind in kinds and all(has_role(classes, camera, role).any() for role in NEEDS[rule.kind])
    ]
