"""What the synthetic degradations share."""

import zlib

import numpy as np
from mmcv.transforms import BaseTransform


class Degradation(BaseTransform):
    """Degrade `img`, a uint8 picture, by a random amount.

    Args:
        fixed: Whether the draw depends on the picture's pixels alone, so that every test sees the same copy. By default
            it does when the sample says `test_mode`, as those of our validation and test sets do.
        prob: The share of the pictures that are degraded, when the draw is not fixed. The others stay clean.
    """

    def __init__(self, *, fixed: bool | None = None, prob: float = 1.0) -> None:
        self.fixed = fixed
        self.prob = prob

    def degrade(self, image: np.ndarray, scene: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
        """`scene` draws what lasts through a video, and `moment` what changes with each frame."""
        raise NotImplementedError

    def transform(self, results: dict) -> dict:
        image = np.ascontiguousarray(results['img'])
        fixed = results.get('test_mode', False) if self.fixed is None else self.fixed
        if fixed or self.prob >= 1 or np.random.uniform() < self.prob:
            rng = np.random.default_rng(zlib.crc32(image.data) if fixed else np.random.randint(2**31))
            results['img'] = self.degrade(image, rng, rng)
        return results
