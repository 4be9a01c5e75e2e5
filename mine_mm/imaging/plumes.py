"""Generated smoke, to paste over smoke-free footage. Lengths are shares of the picture's longer side."""

from collections.abc import Iterator

import cv2
import numpy as np

GRID = 128  # smoke is drawn at this size, and then enlarged


def _turbulence(rng: np.random.Generator, count: int, *, eddy: float, drift: np.ndarray) -> Iterator[np.ndarray]:
    """Noise with a deviation of about 1, that drifts and churns. Small eddies change faster than large ones."""
    churn, roughness = rng.uniform(0.15, 0.7), rng.uniform(0.45, 0.75)
    octaves = [(eddy / 2**step, roughness**step, rng.standard_normal((2, 24, 24), np.float32)) for step in range(4)]
    for time in range(count):
        total = np.zeros((GRID, GRID), np.float32)
        for step, (size, weight, (first, second)) in enumerate(octaves):
            angle, cells = churn * time * 1.3**step, 1 / max(size * GRID, 1.2)
            warp = np.array([[cells, 0, -drift[0] * time * GRID * cells], [0, cells, -drift[1] * time * GRID * cells]])
            noise = (np.cos(angle) * first + np.sin(angle) * second).astype(np.float32)
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            total += weight * cv2.warpAffine(noise, warp, (GRID, GRID), flags=flags, borderMode=cv2.BORDER_WRAP)
        yield total


def plume(rng: np.random.Generator, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Opacity and shading, (GRID, GRID), of `count` moments of a plume: from a wisp to a cloud that fills the view."""
    length = np.exp(rng.uniform(np.log(0.15), np.log(1.6)))
    heading = rng.normal(-np.pi / 2, 0.6) if rng.uniform() < 0.7 else rng.uniform(0, 2 * np.pi)
    along = np.array([np.cos(heading), np.sin(heading)])
    source = rng.uniform(0.2, 0.8, 2) - along * length * rng.uniform(0.2, 0.5)
    width, density, growth = rng.uniform(0.12, 0.5), np.exp(rng.uniform(-1.2, 1.6)), rng.choice([0, 0.05, 0.2])
    drift, eddy = along * length * rng.uniform(0.02, 0.15), length * rng.uniform(0.08, 0.25)
    billow, wisp = eddy * rng.uniform(0.2, 0.6), rng.uniform(0.15, 0.7)
    y, x = np.mgrid[:GRID, :GRID].astype(np.float32) / GRID
    fields = (_turbulence(rng, count, eddy=eddy, drift=drift) for _ in range(3))
    for time, (across, down, thickness) in enumerate(zip(*fields, strict=True)):
        dx, dy = x + billow * across - source[0], y + billow * down - source[1]
        reach = length * np.exp(growth * (time - count // 2))
        ahead, aside = (dx * along[0] + dy * along[1]) / reach, (dx * along[1] - dy * along[0]) / reach
        body = np.exp(-((aside / (width * (0.25 + ahead.clip(min=0)))) ** 2) - (2 * ahead - 1) ** 4)
        yield (1 - np.exp(-density * body * np.exp(wisp * thickness))).astype(np.float32), (down + thickness) / 2
