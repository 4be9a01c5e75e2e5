"""Loading a degraded `img` with its reference `gt`, and the coal-rock paper's three families of augmentation."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.data.images import read_image
from mine_mm.imaging.draw import resize_within

from .colour import random_hsv_table, with_hsv_table
from .image_cache import ImageCache

KEYS = ('img', 'gt')


@TRANSFORMS.register_module()
class LoadPair(BaseTransform):
    """Load the images of `keys`, reduced to `max_side` if they are larger. A process keeps up to `cache_megabytes`."""

    def __init__(
        self, *, max_side: int | None = None, keys: Sequence[str] = KEYS, cache_megabytes: float = 1000
    ) -> None:
        self.max_side = max_side
        self.keys = keys
        self.cache = ImageCache(cache_megabytes)

    def _load(self, path: str) -> np.ndarray:
        image, side = read_image(path), self.max_side
        return resize_within(image, side, side) if side and max(image.shape) > side else image

    def transform(self, results: dict) -> dict:
        for key in self.keys:
            path = results[f'{key}_path']
            results.update({key: self.cache.get(path, partial(self._load, path)), f'{key}_channel_order': 'bgr'})
        return results


@TRANSFORMS.register_module()
class RandomPairView(BaseTransform):
    """Geometry, alike on both: flips, quarter turns, and a crop of `size` (width, height). Edges are mirrored.

    `upright` leaves out the turns.
    """

    def __init__(self, size: int | tuple[int, int], *, upright: bool = False) -> None:
        self.upright = upright
        self.size = np.broadcast_to(size, 2)[::-1]

    def transform(self, results: dict) -> dict:
        turns = np.random.randint(4) if self.size[0] == self.size[1] else 2 * np.random.randint(2)
        mirror = np.random.choice([1, -1])
        spare = np.array(results['img'].shape[:2]) - self.size
        top, left = np.random.randint(spare.clip(min=0) + 1)
        for key in results.keys() & KEYS:
            image = cv2.copyMakeBorder(results[key], 0, max(-spare[0], 0), 0, max(-spare[1], 0), cv2.BORDER_REFLECT)
            crop = image[top : top + self.size[0], left : left + self.size[1]]
            results[key] = np.ascontiguousarray(np.rot90(crop, 0 if self.upright else turns)[:, ::mirror])
        return results


@TRANSFORMS.register_module()
class RandomPairColour(BaseTransform):
    """Colour, alike on both: hue by a share of the circle, and brightness and contrast by up to a share."""

    def __init__(self, *, hue: float = 0.03, brightness: float = 0.2, contrast: float = 0.15) -> None:
        self.limits = np.array([hue, 0, brightness])
        self.contrast = contrast

    def transform(self, results: dict) -> dict:
        table = random_hsv_table(self.limits)
        middle = cv2.mean(results['gt'])[1]
        table[:, 2] = middle + (table[:, 2] - middle) * (1 + np.random.uniform(-self.contrast, self.contrast))
        return results | {key: with_hsv_table(results[key], table) for key in KEYS}


@TRANSFORMS.register_module()
class RandomInterference(BaseTransform):
    """On `img` alone, each with the chance `prob`: Gaussian blur, salt and pepper, and a small occluding patch."""

    def __init__(self, *, prob: float = 0.2) -> None:
        self.prob = prob

    def transform(self, results: dict) -> dict:
        image, size = results['img'].copy(), np.array(results['img'].shape[:2])
        blur, speckle, occlude = np.random.uniform(size=3) < self.prob
        if blur:
            image = cv2.GaussianBlur(image, (0, 0), np.random.uniform(0.3, 1.2))
        if speckle:
            count = round(size.prod() * np.random.uniform(0, 0.005))
            image[tuple(np.random.randint(size, size=(count, 2)).T)] = 255 * np.random.randint(2, size=(count, 1))
        if occlude:
            (top, left), (height, width) = np.random.randint(size), np.random.randint(size // 10 + 1) + 1
            image[top : top + height, left : left + width] = np.random.randint(256)
        return results | {'img': image}
