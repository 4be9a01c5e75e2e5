"""Colour augmentation."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS


def random_hsv_table(limits: np.ndarray) -> np.ndarray:
    """What each level of hue, saturation and value becomes, (256, 3)."""
    hue, saturation, value = np.random.uniform(-limits, limits)
    levels = np.arange(256)
    return np.stack([np.round(levels + 180 * hue) % 180, levels * (1 + saturation), levels * (1 + value)], axis=1)


def with_hsv_table(bgr: np.ndarray, table: np.ndarray) -> np.ndarray:
    hsv = cv2.LUT(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV), table.round().clip(0, 255).astype(np.uint8)[None])
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)


@TRANSFORMS.register_module()
class RandomHSVGain(BaseTransform):
    """Turn the hue of `img` by up to a share of the circle, and scale its saturation and value by up to a share.

    mmdet's version adds to the value, which turns a dark picture grey or black.
    """

    def __init__(self, *, hue: float = 0.015, saturation: float = 0.7, value: float = 0.4) -> None:
        self.limits = np.array([hue, saturation, value])

    def transform(self, results: dict) -> dict:
        results['img'] = with_hsv_table(results['img'], random_hsv_table(self.limits))
        return results
