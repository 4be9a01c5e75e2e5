"""Drawings of a coal face with their masks: a wavy seam between roof and floor, with bands of rock in it."""

from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import write_image
from mine_mm.data.labels.writers import write_classes
from mine_mm.imaging.low_light import lamp_light

CLASSES = ('rock', 'coal')
WIDTH, HEIGHT = 192, 144


def _noise(rng: np.random.Generator, across: int, down: int) -> np.ndarray:
    """Grains of that many pixels, with a deviation of about 1."""
    grains = rng.normal(0, 1, (HEIGHT // down + 1, WIDTH // across + 1))
    return cv2.resize(grains, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def draw_face(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture in clear air, and its class indices. Coal is darker and glints; rock is smooth and layered."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] / HEIGHT
    depth = y + rng.uniform(-0.25, 0.25) * (x - 0.67) + 0.035 * _noise(rng, 40, 90) + 0.006 * _noise(rng, 8, 20)
    roof, floor, band = rng.uniform((0.12, 0.65, 0.35), (0.35, 0.95, 0.6))
    is_coal = (roof < depth) & (depth < floor) & (abs(depth - band) > rng.uniform(-0.04, 0.06))
    coal = rng.uniform(45, 75) + 14 * _noise(rng, 2, 2) + 110 * (_noise(rng, 2, 1) > 1.8)
    rock = rng.uniform(85, 135) + 9 * _noise(rng, 30, 3) + 4 * _noise(rng, 2, 2)
    light = lamp_light((HEIGHT, WIDTH, 3), tuple(rng.uniform(0.2, 0.8, 2)), reach=0.7, ambient=0.4)
    image = np.where(is_coal[..., None], coal[..., None], rock[..., None] * (0.92, 1, 1.06)) * 1.3 * light
    return image.clip(0, 255).astype(np.uint8), is_coal.astype(np.uint8)


def write_coal_face_data(folder: Path, counts: dict[str, int], *, seed: int = 0) -> None:
    """Write `counts[split]` images in each split, with masks of class indices."""
    rng = np.random.default_rng(seed)
    for split, count in counts.items():
        for number in range(count):
            for kind, picture in zip(('images', 'masks'), draw_face(rng), strict=True):
                write_image(folder / kind / split / f'{split}_{number:04d}.png', picture)
    write_classes(folder, CLASSES)
