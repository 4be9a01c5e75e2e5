"""Loading a degraded `img` with its reference `gt`, and the coal-rock paper's three families of augmentation."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.data.images import read_image
from mine_mm.imaging.draw import resize_within

from .colour import random_hsv_table, with_hsv_table

KEYS = ('img', 'gt')


@TRANSFORMS.register_module()
class LoadPair(BaseTransform):
    """Load both images, reduced to `max_side` if they are larger. A process keeps up to `cache_megabytes`."""

    def __init__(self, *, max_side: int | None = None, cache_megabytes: float = 1000) -> None:
        self.max_side = max_side
        self.room = cache_megabytes * 1e6
        self.cache: dict[str, np.ndarray] = {}

    def transform(self, results: dict) -> dict:
        for key in KEYS:
            image = self.cache.get(path := results[f'{key}_path'])
            if image is None:
                image = read_image(path)
                if self.max_side and max(image.shape) > self.max_side:
                    image = resize_within(image, self.max_side, self.max_side)
                if image.nbytes <= self.room:
                    self.room -= image.nbytes
                    self.cache[path] = image
            results.update({key: image.copy(), f'{key}_channel_order': 'bgr'})
        return results


@TRANSFORMS.register_module()
class RandomPairView(BaseTransform):
    """Geometry, alike on both: flips, quarter turns, and a crop of `size` (width, height). Edges are mirrored."""

    def __init__(self, size: int | tuple[int, int]) -> None:
        self.size = np.broadcast_to(size, 2)[::-1]

    def transform(self, results: dict) -> dict:
        turns = np.random.randint(4) if self.size[0] == self.size[1] else 2 * np.random.randint(2)
        mirror = np.random.choice([1, -1])
        spare = np.array(results['img'].shape[:2]) - self.size
        top, left = np.random.randint(spare.clip(min=0) + 1)
        for key in KEYS:
            image = cv2.copyMakeBorder(results[key], 0, max(-spare[0], 0), 0, max(-spare[1], 0), cv2.BORDER_REFLECT)
            crop = image[top : top + self.size[0], left : left + self.size[1]]
            results[key] = np.ascontiguousarray(np.rot90(crop, turns)[:, ::mirror])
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
