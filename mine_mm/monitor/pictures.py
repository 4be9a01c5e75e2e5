"""What a frame says of its camera, and whether it differs from an earlier one."""

import zlib
from collections import deque

import cv2
import numpy as np

from .settings import Camera

THUMBNAIL_SIDE = 160
LEAST_CONTRAST = 3  # grey levels
PICTURES_REMEMBERED = 1000


def thumbnail(image: np.ndarray, camera: Camera) -> np.ndarray:
    """Grey, and black where the camera ignores. Each pixel is the mean of 64, so noise hardly moves it."""
    step = max(8, max(image.shape) / THUMBNAIL_SIDE)
    size = [max(int(side / step), 1) for side in image.shape[1::-1]]
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), [8 * side for side in size])
    return camera.without_ignored(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))


def has_changed(before: np.ndarray, after: np.ndarray, known: np.ndarray) -> bool:
    """Between two thumbnails, outside the boxes `known`, in shares of the frame. In the dark, less counts."""
    differs = cv2.absdiff(before, after) > np.clip(before.mean() / 5, 2, 20)
    for left, top, right, bottom in (known * np.tile(before.shape[::-1], 2)).round().astype(int):
        differs[top:bottom, left:right] = False
    return bool(differs.sum() >= 4)


class PictureCheck:
    """Tells a blank or a frozen picture from a still and dim one, which has some contrast and fresh noise."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self._seen: deque[int] = deque(maxlen=PICTURES_REMEMBERED)

    def is_blank(self, image: np.ndarray) -> bool:
        """A burnt-in clock is too small to count as contrast."""
        small = thumbnail(image, self.camera)
        levels = small[self.camera.without_ignored(np.ones_like(small)) > 0]
        return not levels.size or np.ptp(np.percentile(levels, [2, 98])) < LEAST_CONTRAST

    def is_repeated(self, image: np.ndarray) -> bool:
        """An encoder makes several pictures of one frozen frame, and goes round among those."""
        mark = zlib.crc32(np.ascontiguousarray(self.camera.without_ignored(image)).data)
        if not (is_known := mark in self._seen):
            self._seen.append(mark)
        return is_known
