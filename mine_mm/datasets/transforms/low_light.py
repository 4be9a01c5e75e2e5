"""Synthetic darkness as a data transform."""

from typing import Any, Literal

import numpy as np
from mmengine.registry import TRANSFORMS

from mine_mm.errors import UserError
from mine_mm.imaging.low_light import darken_by_exposure, darken_by_gamma, lamp_light

from .degradation import Degradation


@TRANSFORMS.register_module()
class LowLightSynthesis(Degradation):
    """Darken `img`, a uint8 picture, by a random amount.

    Args:
        model: `gamma` is the paper's: a power drawn from `gamma`, and Gaussian noise whose variance is a uniform share
            of `max_noise` squared. White stays white under it. `physical` lowers the exposure by a number of `stops`,
            lights the scene with one lamp, and adds a sensor's shot and read noise.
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
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        if model not in ('gamma', 'physical'):
            raise UserError(f"LowLightSynthesis has no model {model!r}. Use 'gamma' or 'physical'.")
        self.model = model
        self.gamma = gamma
        self.max_noise = max_noise
        self.stops = stops
        self.full_well = full_well
        self.read_noise = read_noise

    def degrade(self, image: np.ndarray, scene: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
        if self.model == 'gamma':
            gamma, noise = scene.uniform(*self.gamma), self.max_noise * scene.uniform() ** 0.5
            return darken_by_gamma(image, moment, gamma=gamma, noise=noise)
        centre = scene.uniform(0.2, 0.8), scene.uniform(0.2, 0.8)
        light = lamp_light(image.shape, centre, reach=scene.uniform(0.3, 0.8), ambient=0.1)
        exposure = light * 2 ** -scene.uniform(*self.stops)
        return darken_by_exposure(
            image, moment, exposure=exposure, full_well=self.full_well, read_noise=self.read_noise
        )
