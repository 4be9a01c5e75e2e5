"""Keeping training images in memory."""

from collections.abc import Callable

import numpy as np


class ImageCache:
    """Keeps the images that it meets first, up to `megabytes`. Each loading process has its own."""

    def __init__(self, megabytes: float) -> None:
        self.room = megabytes * 1e6
        self.images: dict[str, np.ndarray] = {}

    def get(self, path: str, load: Callable[[], np.ndarray]) -> np.ndarray:
        """An array that the caller may write to."""
        if path in self.images:
            return self.images[path].copy()
        if (image := load()).nbytes <= self.room:
            self.room -= image.nbytes
            self.images[path] = image.copy()
        return image
