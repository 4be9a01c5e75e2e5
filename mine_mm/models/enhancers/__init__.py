"""Enhancers as plain modules, in mmengine's root registry.

The contract: an enhancer maps RGB floats in [0, 1], (N, 3, H, W) of any size, to the same.
"""

import importlib
import pkgutil

from .lienet import LIENet
from .local_tonenet import LocalToneNet
from .pfvnet import PFVnet, PFVnetFast
from .registry import ENHANCERS, register_enhancer
from .sci import SCI, SelfCalibratedLoss
from .tonenet import ToneNet

for _module in pkgutil.iter_modules(__path__):  # so that a new enhancer is one file
    importlib.import_module(f'{__name__}.{_module.name}')

__all__ = [
    'ENHANCERS',
    'SCI',
    'LIENet',
    'LocalToneNet',
    'PFVnet',
    'PFVnetFast',
    'SelfCalibratedLoss',
    'ToneNet',
    'register_enhancer',
]
