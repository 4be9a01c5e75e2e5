"""Augmentation that makes photos of workers look more like miners under a roof camera."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.registry import TRANSFORMS
from mmdet.structures.bbox import HorizontalBoxes


@TRANSFORMS.register_module()
class RandomSteepView(BaseTransform):
    """With the chance `prob`, show `img` as a camera above would: shortened by up to a share, and leaning."""

    def __init__(
        self, *, prob: float = 0.3, shortening: float = 0.4, degrees: float = 20, pad_value: int = 114
    ) -> None:
        self.prob = prob
        self.shortening = shortening
        self.degrees = degrees
        self.pad_value = pad_value

    def transform(self, results: dict) -> dict:
        if np.random.uniform() >= self.prob:
            return results
        size = np.array(results['img'].shape[1::-1])
        angle = np.radians(self.degrees) * np.random.triangular(-1, 0, 1)
        linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear[:, 1] *= 1 - np.random.uniform(0, self.shortening)
        new_size = np.ceil(abs(linear) @ size).astype(int)
        shift = (new_size - linear @ size) / 2
        matrix = np.column_stack([linear, shift + (linear.sum(1) - 1) / 2])  # OpenCV counts from a pixel's centre
        image = cv2.warpAffine(results['img'], matrix, new_size.tolist(), borderValue=[self.pad_value] * 3)

        boxes = results['gt_bboxes'].numpy()
        centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2 @ linear.T + shift, (boxes[:, 2:] - boxes[:, :2]) / 2
        # An object is about the ellipse in its box. An ignored region must stay covered, corners and all.
        halves = np.where(results['gt_ignore_flags'][:, None], halves @ abs(linear).T, np.sqrt(halves**2 @ linear.T**2))
        boxes = np.hstack([centres - halves, centres + halves]).astype('f4')
        results.update(img=image, img_shape=image.shape[:2], gt_bboxes=HorizontalBoxes(boxes))
        return results


@TRANSFORMS.register_module()
class RandomMiningHelmets(BaseTransform):
    """Repaint the helmets of `img` black, and light a cap lamp on them, each with a chance for the whole image.

    Building sites have bright helmets, and a model that has seen no other takes a miner's for hair.

    Args:
        label: The index of the helmet class.
    """

    def __init__(self, label: int, *, black: float = 0.35, lamp: float = 0.2) -> None:
        self.label = label
        self.chances = np.array([black, lamp])

    def transform(self, results: dict) -> dict:
        is_helmet = (results['gt_bboxes_labels'] == self.label) & ~results['gt_ignore_flags']
        is_black, is_lit = np.random.uniform(size=2) < self.chances
        if not (is_helmet.any() and (is_black or is_lit)):
            return results
        image = results['img']
        for x1, y1, x2, y2 in results['gt_bboxes'].numpy()[is_helmet].round().clip(min=0).astype(int).tolist():
            if min((helmet := image[y1:y2, x1:x2]).shape[:2]) < 3:
                continue
            if is_black:
                _blacken(helmet)
            if is_lit and np.random.uniform() < 0.7:  # the others face away
                centre = np.random.uniform([0.8 * x1 + 0.2 * x2, (y1 + y2) / 2], [0.2 * x1 + 0.8 * x2, y2])
                _light_lamp(image, centre, (x2 - x1) * np.random.uniform(0.06, 0.25))
        return results


def _blacken(helmet: np.ndarray) -> None:
    """The shell is what has the colour of the box's middle, whatever its shading. It keeps its gloss."""
    height, width = helmet.shape[:2]
    pixels = helmet.astype(np.float32) + 8
    brightness = pixels.max(2, keepdims=True)
    middle = np.s_[height // 4 : height // 2 + 1, width // 3 : 2 * width // 3 + 1]
    tints, usual = pixels / brightness, np.median(brightness[middle])
    unlike = abs(tints - np.median(tints[middle], axis=(0, 1))).sum(2, keepdims=True)
    y, x = np.ogrid[1 : 0 : height * 1j, -1 : 1 : width * 1j]  # a dome, on the box's lower edge
    dome = (5 * (1.25 - np.sqrt(x**2 + y**2))).clip(0, 1)[..., None]
    shell = dome * (2.5 - 4 * unlike).clip(0, 1) * (4 * brightness / usual - 1).clip(0, 1)
    gloss = (pixels.min(2, keepdims=True) - np.median(pixels[middle].min(2))).clip(min=0)
    black = np.random.uniform(15, 75) * brightness / usual * np.random.uniform(0.85, 1.15, 3) + 0.6 * gloss
    helmet[:] = (helmet + shell * (black - helmet)).clip(0, 255)


def _light_lamp(image: np.ndarray, centre: np.ndarray, radius: float) -> None:
    left, top = (centre - 5 * radius).clip(min=0).astype(int)
    around = image[top : int(centre[1] + 5 * radius) + 1, left : int(centre[0] + 5 * radius) + 1]
    y, x = np.ogrid[top : top + around.shape[0], left : left + around.shape[1]]
    glow = 400 * (1 + ((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / radius**2) ** -1.5
    around[:] = (around + glow[..., None]).clip(0, 255)
