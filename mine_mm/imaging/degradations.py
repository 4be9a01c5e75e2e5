"""Darkness and dust by a random amount, for `mine-mm degrade` and for the data transforms that inherit from these.

In each `degrade`, `scene` draws what lasts through a video, and `moment` what changes with each frame.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from mine_mm.errors import UserError
from mine_mm.imaging.dust import STATES, occlude, scatter
from mine_mm.imaging.low_light import darken_by_exposure, darken_by_gamma, lamp_light

MODELS = {'scattering': scatter, 'grains': occlude}


class LowLight:
    """Darkens a uint8 picture by a random amount.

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


class DustMist:
    """Puts a uint8 picture behind dust or mist, after the coal-rock paper's states.

    Args:
        states: `low` or `high` dust, `mist`, or daylit `fog`. One is drawn for each picture.
        model: `scattering` is the usual physical model. `grains` shares none of its steps, and is for testing whether a
            model has learnt more than the first one's look.
    """

    def __init__(
        self,
        states: str | Sequence[str] = ('low', 'high', 'mist'),
        *,
        model: Literal['scattering', 'grains'] = 'scattering',
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.states = [states] if isinstance(states, str) else list(states)
        if model not in MODELS or not self.states or not set(self.states) <= set(STATES):
            raise UserError(
                f'DustMistSynthesis has the states {", ".join(STATES)} and the models {", ".join(MODELS)}, '
                f'and was given {self.states} and {model!r}. Name some of those.'
            )
        self.model = model

    def degrade(self, image: np.ndarray, scene: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
        return MODELS[self.model](image, STATES[self.states[scene.integers(len(self.states))]], scene, moment)
