"""mmagic names ``numpy.bool8``, which NumPy 2 removed."""

import numpy as np


def repair() -> None:
    vars(np)['bool8'] = np.bool_
