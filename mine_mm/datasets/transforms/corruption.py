"""The robustness suite's degradations as a data transform."""

from typing import Any

import numpy as np
from mmengine.registry import TRANSFORMS

from mine_mm.errors import UserError
from mine_mm.imaging.corruptions import CORRUPTIONS

from .degradation import Degradation


@TRANSFORMS.register_module()
class Corruption(Degradation):
    """Spoil `img` by one `kind` of `CORRUPTIONS`, at a `level` from 1 to 5."""

    def __init__(self, kind: str, level: int, **settings: Any) -> None:
        super().__init__(**settings)
        if kind not in CORRUPTIONS or level not in range(1, 6):
            raise UserError(f'A corruption is one of {", ".join(CORRUPTIONS)} at level 1 to 5, not {kind} at {level}.')
        self.spoil, amounts = CORRUPTIONS[kind]
        self.amount = amounts[level - 1]

    def degrade(self, image: np.ndarray, scene: np.random.Generator, moment: np.random.Generator) -> np.ndarray:
        return self.spoil(image, self.amount, scene, moment)
