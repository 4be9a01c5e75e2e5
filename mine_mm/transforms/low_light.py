"""Synthetic darkness as a data transform."""

import zlib
from typing import Literal

import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.errors import UserError
from mine_mm.imaging.low_light import darken_by_exposure, darken_by_gamma, lamp_light


@TRANSFORMS.register_module()
class LowLightSynthesis(BaseTransform):
    """Darken `img`, a uint8 picture, by a random amount.

    Args:
        model: `gamma` is the paper's: a power drawn from `gamma`, and Gaussian noise whose variance is a uniform share
            of `max_noise` squared. White stays white under it. `physical` lowers the exposure by a number of `stops`,
            lights the scene with one lamp, and adds a sensor's shot and read noise.
        fixed: Whether the draw depends on the picture's pixels alone, so that every test sees the same copy. By
            default it does when the sample says `test_mode`, as those of our validation and test sets do.
    """

    def __init__(
        self,
        model: Literal['gamma', 'physical'] = 'gamma',
        *,
        gamma: tuple[float, float] = (2.0, 5.0),
        max_noise: float = 25.0,
        stops: tuple[float, float] = (3.5, 6.5),
        full_well: float = 4000.0,
        read_noise: float = 2.0,
        fixed: bool | None = None,
    ) -> None:
        if model not in ('gamma', 'physical'):
            raise UserError(f"LowLightSynthesis has no model {model!r}. Use 'gamma' or 'physical'.")
        self.model = model
        self.gamma = gamma
        self.max_noise = max_noise
        self.stops = stops
        self.full_well = full_well
        self.read_noise = read_noise
        self.fixed = fixed

    def transform(self, results: dict) -> dict:
        image = np.ascontiguousarray(results['img'])
        fixed = results.get('test_mode', False) if self.fixed is None else self.fixed
        rng = np.random.default_rng(zlib.crc32(image.data) if fixed else np.random.randint(2**31))
        if self.model == 'gamma':
            gamma, noise = rng.uniform(*self.gamma), self.max_noise * rng.uniform() ** 0.5
            results['img'] = darken_by_gamma(image, rng, gamma=gamma, noise=noise)
        else:
            centre = rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.8)
            light = lamp_light(image.shape, centre, reach=rng.uniform(0.3, 0.8), ambient=0.1)
            exposure = light * 2 ** -rng.uniform(*self.stops)
            results['img'] = darken_by_exposure(
                image, rng, exposure=exposure, full_well=self.full_well, read_noise=self.read_noise
            )
        return results
