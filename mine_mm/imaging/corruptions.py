"""Six things that spoil a mine's pictures, at five levels each. Sizes are relative to the picture's longer side."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from .dust import STATES, scatter
from .low_light import darken_by_exposure, darken_by_gamma, lamp_light


def darkness(image: np.ndarray, stops: float, scene: Generator, moment: Generator) -> np.ndarray:
    return darken_by_exposure(image, moment, exposure=2**-stops, full_well=4000, read_noise=2)


def noise(image: np.ndarray, deviation: float, scene: Generator, moment: Generator) -> np.ndarray:
    return darken_by_gamma(image, moment, gamma=1, noise=deviation)


def dust(image: np.ndarray, depth: float, scene: Generator, moment: Generator) -> np.ndarray:
    return scatter(image, STATES['high']._replace(optical_depth=(depth, depth)), scene, moment)


def mist(image: np.ndarray, depth: float, scene: Generator, moment: Generator) -> np.ndarray:
    return scatter(image, STATES['mist']._replace(optical_depth=(depth, depth)), scene, moment)


def glare(image: np.ndarray, reach: float, scene: Generator, moment: Generator) -> np.ndarray:
    """A lamp that shines into the lens."""
    veil = lamp_light(image.shape, (scene.uniform(0.2, 0.8), scene.uniform(0.2, 0.8)), reach, ambient=0)
    return (image + 400 * veil).clip(0, 255).astype(np.uint8)


def motion_blur(image: np.ndarray, length: float, scene: Generator, moment: Generator) -> np.ndarray:
    radius, angle = max(round(length * max(image.shape) / 2), 1), scene.uniform(0, np.pi)
    offset = (radius * np.array([np.cos(angle), np.sin(angle)])).round().astype(int)
    streak = cv2.line(np.zeros((2 * radius + 1,) * 2), (radius - offset).tolist(), (radius + offset).tolist(), 1)
    return cv2.filter2D(image, -1, streak / streak.sum())


CORRUPTIONS: dict[str, tuple[Callable[[np.ndarray, float, Generator, Generator], np.ndarray], tuple[float, ...]]] = {
    'darkness': (darkness, (2, 4, 6, 8, 10)),
    'noise': (noise, (5, 10, 20, 35, 50)),
    'dust': (dust, (0.4, 0.8, 1.2, 1.8, 2.4)),
    'mist': (mist, (0.4, 0.8, 1.2, 1.8, 2.4)),
    'glare': (glare, (0.05, 0.1, 0.2, 0.3, 0.45)),
    'motion blur': (motion_blur, (0.005, 0.01, 0.02, 0.035, 0.05)),
}
