"""The `brisque` package calls `float` on arrays of one element, which NumPy 2.4 refuses."""

from functools import cache
from importlib.util import find_spec

import numpy as np


def has_brisque() -> bool:
    """It is an extra, since libsvm needs a compiler."""
    return bool(find_spec('brisque'))


@cache
def repair() -> None:
    from brisque import BRISQUE

    stock = BRISQUE.scale_features
    BRISQUE.scale_features = lambda self, features: stock(self, np.hstack(list(features)))
