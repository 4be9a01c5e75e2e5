"""The `brisque` package calls `float` on arrays of one element, which NumPy 2.4 refuses."""

from functools import cache

import numpy as np


@cache
def repair() -> None:
    from brisque import BRISQUE

    stock = BRISQUE.scale_features
    BRISQUE.scale_features = lambda self, features: stock(self, np.hstack(list(features)))
