"""Synthetic dust and mist as a data transform."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.errors import UserError
from mine_mm.imaging.dust import STATES, occlude, scatter, with_eddies

from .degradation import Degradation

MODELS = {'scattering': scatter, 'grains': occlude}


@TRANSFORMS.register_module()
class DustMistSynthesis(Degradation):
    """Put `img` behind dust or mist, after the coal-rock paper's states. Its fourth, clear air, is `prob` under 1.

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


@TRANSFORMS.register_module()
class RandomEddies(BaseTransform):
    """With the chance `prob`, veil `img` with fine, streaky turbulence.

    Behind smooth dust alone, a model learns to take every faint pattern for the face's own.
    """

    def __init__(self, *, prob: float = 0.35) -> None:
        self.prob = prob

    def transform(self, results: dict) -> dict:
        if np.random.uniform() < self.prob:
            results['img'] = with_eddies(results['img'], np.random.default_rng(np.random.randint(2**31)))
        return results
