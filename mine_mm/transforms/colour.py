"""Colour augmentation."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS


@TRANSFORMS.register_module()
class RandomHSVGain(BaseTransform):
    """Turn the hue of `img` by up to a share of the circle, and scale its saturation and value by up to a share.

    mmdet's version adds to the value, which turns a dark picture grey or black.
    """

    def __init__(self, *, hue: float = 0.015, saturation: float = 0.7, value: float = 0.4) -> None:
        self.limits = np.array([hue, saturation, value])

    def transform(self, results: dict) -> dict:
        hue, saturation, value = np.random.uniform(-self.limits, self.limits)
        levels = np.arange(256)
        table = np.stack([np.round(levels + 180 * hue) % 180, levels * (1 + saturation), levels * (1 + value)], axis=1)
        hsv = cv2.LUT(
            cv2.cvtColor(results['img'], cv2.COLOR_BGR2HSV), table.round().clip(0, 255).astype(np.uint8)[None]
        )
        results['img'] = cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)
        return results
