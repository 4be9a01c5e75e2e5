"""What the page shows of a camera. Pictures are made only when a browser asks, so a slow one just sees fewer."""

import base64
import dataclasses
import threading
from typing import Any

import cv2
import numpy as np

from mine_mm.runtime import Detections, Segmentation

from ..events import jpeg
from ..health import camera_health
from ..sources import Frame
from ..watcher import Watcher

SMALL, LARGE = 640, 1280  # the longer side
STALE_SECONDS = 1.5


def _shrunk(image: np.ndarray, side: int) -> np.ndarray:
    scale = min(side / max(image.shape), 1)
    return cv2.resize(image, [max(round(scale * each), 1) for each in image.shape[1::-1]])


def _shapes(shapes: Any) -> list[dict[str, Any]]:
    return [dict(name=name, points=points.astype(float).round(4).tolist()) for name, points in shapes.items()]


class View:
    """The frame shown is the one that was judged, so that its boxes fit. All browsers share its picture."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self._pictures: dict[int, tuple[float, str]] = {}
        self._lock = threading.Lock()

    def __call__(self, seen: str | None, side: int) -> dict[str, Any]:
        """With a picture, unless that is the one `seen` last, or `seen` is None."""
        camera, lanes, newest = self.watcher.camera, self.watcher.lanes, self.watcher.frame
        fresh = [
            latest
            for lane in sorted(lanes, key=lambda lane: (lane.window_length, lane.interval))
            if newest
            and (latest := lane.latest)
            and newest.seconds - latest[0].seconds < STALE_SECONDS + lane.window_length * lane.interval
        ]
        view = dict(
            camera_health(self.watcher),
            name=camera.name,
            zones=_shapes(camera.zones),
            lines=_shapes(camera.lines),
            models=[dict(task=about.task, classes=about.classes) for about in self.watcher.models.values()],
            rules=[
                dict(rule.settings.facts, event=rule.settings.event, is_on=rule.is_on, **rule.reading)
                for lane in lanes
                for rule in lane.rules
            ],
            boxes=[
                dict(
                    label=each.label,
                    id=each.id,
                    box=(each.box / np.tile(found.image.shape[1::-1], 2)).round(4).tolist(),
                )
                for _, found in fresh
                if isinstance(found, Detections)
                for each in found
            ],
        )
        frame = fresh[0][0] if fresh and newest and newest.seconds - fresh[0][0].seconds < STALE_SECONDS else newest
        if frame and seen not in (None, serial := f'{frame.seconds:.3f}-{side}'):
            masks = [found for _, found in fresh if isinstance(found, Segmentation)]
            view |= dict(serial=serial, picture=self._picture(frame, masks, side))
        return view

    def _picture(self, frame: Frame, masks: list[Segmentation], side: int) -> str:
        with self._lock:
            if self._pictures.get(side, [None])[0] != frame.seconds:
                image = _shrunk(frame.image(), side)
                for found in masks:
                    small = cv2.resize(found.mask, image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
                    image = dataclasses.replace(found, image=image, mask=small, contact=()).draw()
                self._pictures[side] = (
                    frame.seconds,
                    f'data:image/jpeg;base64,{base64.b64encode(jpeg(image, 75)).decode()}',
                )
            return self._pictures[side][1]
