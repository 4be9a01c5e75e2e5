"""Synthetic dust and mist as a data transform."""

import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS

from mine_mm.imaging.degradations import DustMist
from mine_mm.imaging.dust import with_eddies

from .degradation import Degradation


@TRANSFORMS.register_module()
class DustMistSynthesis(DustMist, Degradation):
    """Put `img` behind dust or mist. It takes the arguments of both its bases.

    The coal-rock paper's fourth state, clear air, is `prob` under 1.
    """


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
