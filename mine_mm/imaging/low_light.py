"""Making a well-lit picture look as if it had been taken in the dark. All take and give uint8 (H, W, 3)."""

import numpy as np

DISPLAY_GAMMA = 2.2


def _to_bytes(image: np.ndarray) -> np.ndarray:
    return (image.clip(0, 1) * 255).round().astype(np.uint8)


def darken_by_gamma(image: np.ndarray, rng: np.random.Generator, *, gamma: float, noise: float) -> np.ndarray:
    """Equation 1 of LIENet's paper: x^gamma, plus Gaussian noise whose deviation is `noise` grey levels."""
    curve = (np.arange(256, dtype=np.float32) / 255) ** gamma
    return _to_bytes(curve[image] + noise / 255 * rng.standard_normal(image.shape, dtype=np.float32))


def lamp_light(shape: tuple[int, ...], centre: tuple[float, float], reach: float, ambient: float) -> np.ndarray:
    """The light of a lamp that faces a wall, (H, W, 1): 1 at `centre` and `ambient` far from it.

    `centre` is (x, y) in shares of the picture, and `reach`, the lamp's distance, is a share of its longer side.
    """
    height, width = shape[:2]
    y, x = np.ogrid[:height, :width]
    spread = ((x - centre[0] * width) ** 2 + (y - centre[1] * height) ** 2) / (reach * max(height, width)) ** 2
    falloff = (1 + spread.astype(np.float32)) ** -1.5  # the inverse square, times the cosine of incidence
    return (ambient + (1 - ambient) * falloff)[..., None]


def darken_by_exposure(
    image: np.ndarray, rng: np.random.Generator, *, exposure: float | np.ndarray, full_well: float, read_noise: float
) -> np.ndarray:
    """A sensor that gets `exposure` times the light. White is `full_well`, in electrons as `read_noise` is."""
    linear = (np.arange(256, dtype=np.float32) / 255) ** DISPLAY_GAMMA
    electrons = rng.poisson(linear[image] * exposure * full_well).astype(np.float32)
    electrons += read_noise * rng.standard_normal(image.shape, dtype=np.float32)
    return _to_bytes((electrons / full_well).clip(min=0) ** (1 / DISPLAY_GAMMA))
