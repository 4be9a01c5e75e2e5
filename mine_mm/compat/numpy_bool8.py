"""mmagic names ``numpy.bool8``, which NumPy 2 removed."""

import numpy as np


def repair() -> None:
    """Supply the alias where NumPy lacks it."""
    if np.lib.NumpyVersion(np.__version__) >= '2.0.0':
        vars(np)['bool8'] = np.bool_
