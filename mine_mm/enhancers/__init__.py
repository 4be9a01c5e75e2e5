"""Enhancers as plain modules, in mmengine's root registry.

The contract: an enhancer maps RGB floats in [0, 1], (N, 3, H, W) of any size, to the same.
"""

from .lienet import LIENet
from .losses import ZeroReferenceLoss

__all__ = ['LIENet', 'ZeroReferenceLoss']
