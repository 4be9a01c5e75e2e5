"""Coal dust and water mist between a camera and its scene. Sizes are relative to the picture's longer side."""

from typing import NamedTuple

import cv2
import numpy as np

FIELD_SIDE = 96  # smooth fields are drawn at this size, and then enlarged


class Air(NamedTuple):
    """The ranges of one state of the air. `glow` is the grey level that it shows where nothing gets through.

    `recession` is how much deeper the top of the view may lie than its middle, as a logarithm.
    """

    optical_depth: tuple[float, float]
    glow: tuple[float, float]
    particles: int
    droplets: int
    recession: float = 0


STATES = {
    'low': Air((0.3, 0.8), (45, 95), 60, 0),
    'high': Air((1.0, 1.8), (30, 75), 200, 0),
    'mist': Air((0.4, 0.9), (85, 140), 20, 14),
    'fog': Air((0.1, 1.1), (110, 190), 1, 0, 1.2),
}


def _clouds(rng: np.random.Generator) -> np.ndarray:
    """Noise at several scales, about 0 with a deviation of about 1, (FIELD_SIDE, FIELD_SIDE)."""
    octaves = (rng.standard_normal((cells, cells), np.float32) * 2.2 / cells**0.9 for cells in (3, 6, 12, 24))
    return np.sum([cv2.resize(each, (FIELD_SIDE, FIELD_SIDE), interpolation=cv2.INTER_CUBIC) for each in octaves], 0)


def _discs(
    size: tuple[int, int],
    rng: np.random.Generator,
    count: int,
    radii: tuple[float, float],
    drift: np.ndarray | float = 0,
) -> np.ndarray:
    """The opacity, (H, W) from 0 to 1, of grains that move by `drift` during the exposure."""
    layer, side = np.zeros(size[::-1], np.uint8), max(size)
    for *place, radius, opacity in rng.uniform((0, 0, radii[0], 60), (*size, radii[1], 255), (count, 4)):
        start, end = ((place + step * np.multiply(drift, side)).astype(int).tolist() for step in (0, 1))
        cv2.line(layer, start, end, opacity, max(round(2 * radius * side), 1), cv2.LINE_AA)
    return cv2.GaussianBlur(layer, (0, 0), max(0.5 * radii[0] * side, 0.5)).astype(np.float32) / 255


def _blend(picture: np.ndarray, other: np.ndarray, share: np.ndarray) -> np.ndarray:
    return cv2.blendLinear(picture, other, 1 - share, share)


def _exposed(picture: np.ndarray, rng: np.random.Generator, noise: float) -> np.ndarray:
    grain = noise * rng.standard_normal(picture.shape[:2], np.float32)
    return cv2.add(picture, cv2.merge([grain] * 3), dtype=cv2.CV_8U)


def scatter(image: np.ndarray, air: Air, scene: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
    """The scattering model, I = J t + A (1 - t), with uneven t, a lamp's glare in A, blur, particles and droplets.

    `scene` draws what lasts through a video, and `moment` what changes with each frame.
    """
    size, side = (image.shape[1], image.shape[0]), max(image.shape[:2])
    depth = scene.uniform(*air.optical_depth)
    far = np.linspace(1, -1, FIELD_SIDE)[:, None] * scene.uniform(0, air.recession) if air.recession else 0
    transmission = np.exp(-depth * np.exp(0.3 * _clouds(scene) + far))
    across, down = (np.linspace(0, 1, FIELD_SIDE, dtype=np.float32) - place for place in scene.uniform(0, 1, 2))
    glare = 1 / (1 + (across**2 + down[:, None] ** 2) / scene.uniform(0.1, 0.35) ** 2)
    glow = scene.uniform(*air.glow) * (0.85 + scene.uniform(0, 0.9) * glare + 0.06 * _clouds(scene))
    tint = 1 + scene.uniform(-0.06, 0.06) * np.array([-1, 0, 1])

    picture: np.ndarray = image.astype(np.float32) * (1 - 0.12 * depth)  # the lamp's light crosses the dust too
    picture = cv2.GaussianBlur(picture, (0, 0), max(side / 1600 * depth * scene.uniform(0.5, 1.5), 0.1))
    airlight = cv2.resize((glow[..., None] * tint).astype(np.float32), size)
    if air.droplets:  # on the lens, where they only blur
        small = cv2.resize(picture, (FIELD_SIDE, FIELD_SIDE), interpolation=cv2.INTER_AREA)
        drops = _discs((FIELD_SIDE * 2, FIELD_SIDE * 2), scene, int(scene.integers(air.droplets)), (0.01, 0.03))
        picture = _blend(picture, cv2.resize(small, size), cv2.resize(drops, size))
    picture = _blend(airlight, picture, cv2.resize(transmission.astype(np.float32), size))
    specks = _discs(size, moment, int(moment.integers(air.particles)), (0.0006, 0.002), moment.normal(0, 0.002, 2))
    return _exposed(_blend(picture, airlight * scene.uniform(0.3, 1.7), specks), moment, scene.uniform(0.5, 3))


def occlude(image: np.ndarray, air: Air, scene: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
    """No scattering model: sheets of flying grains, each more out of focus, hide the scene, behind a smeared lens."""
    size, side = (image.shape[1], image.shape[0]), max(image.shape[:2])
    depth, glow, wind = scene.uniform(*air.optical_depth), scene.uniform(*air.glow), scene.normal(0, 0.012, 2)
    picture: np.ndarray = image.astype(np.float32)
    for radius, opacity in ((0.001, 0.4), (0.003, 0.3), (0.012, 0.5), (0.05, 0.8)):
        count = min(round(depth * 0.08 / radius**2 * size[0] * size[1] / side**2), 1500)
        sheet = np.full_like(picture, glow * scene.uniform(0.6, 1.5))
        picture = _blend(picture, sheet, opacity * _discs(size, moment, count, (radius, 2 * radius), wind))
    smear = cv2.blur(picture, (side // 12 + 1, side // 40 + 1))
    picture = cv2.addWeighted(picture, 1 - (film := min(0.25 * depth, 0.5)), smear, film, 0)
    return _exposed(picture, moment, 1.5)


def with_eddies(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Behind two veils of noise, each of a random grain in pixels, stretched along a random direction."""
    picture: np.ndarray = image.astype(np.float32)
    for _ in range(2):
        warp = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), 1 / 2 ** rng.uniform(0.5, 4.5))
        warp[0] /= 2 ** rng.uniform(0, 2)
        noise = rng.standard_normal((FIELD_SIDE, FIELD_SIDE), np.float32)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        eddies = cv2.warpAffine(noise, warp, image.shape[1::-1], flags=flags, borderMode=cv2.BORDER_WRAP)
        opacity = (rng.uniform(0, 0.3) + rng.uniform(0.03, 0.25) * eddies).clip(0, 0.8).astype(np.float32)
        picture = _blend(picture, np.full_like(picture, rng.uniform(20, 150)), opacity)
    return cv2.convertScaleAbs(picture)
