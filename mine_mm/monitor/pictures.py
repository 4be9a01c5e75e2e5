"""What a frame says of its camera, and whether it differs from an earlier one."""

from typing import Literal

import cv2
import numpy as np

from .settings import Camera

THUMBNAIL_SIDE = 160
LEAST_CONTRAST = 3  # grey levels
DARK = 32  # grey levels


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


def exposure(image: np.ndarray, small: np.ndarray, camera: Camera) -> Literal['clear', 'dark', 'blank']:
    """Of a frame and its thumbnail. A burnt-in clock is too small to count as contrast.

    An unlit scene has no contrast either, but it is dark, and a working sensor leaves some noise in it.
    """

    def spread(grey: np.ndarray) -> tuple[float, float]:
        levels = grey[camera.without_ignored(np.ones_like(grey)) > 0]
        low, high = np.percentile(levels, [2, 98]) if levels.size else (0, 0)
        return high - low, high

    contrast, level = spread(small)
    if contrast >= LEAST_CONTRAST:
        return 'clear'
    step = max(max(image.shape) // THUMBNAIL_SIDE, 1)
    return 'dark' if level < DARK and spread(cv2.cvtColor(image[::step, ::step], cv2.COLOR_BGR2GRAY))[0] else 'blank'
