"""Enhancers as plain modules, in mmengine's root registry.

The contract: an enhancer maps RGB floats in [0, 1], (N, 3, H, W) of any size, to the same.
"""

import importlib
import pkgutil

from .lienet import LIENet
from .losses import ZeroReferenceLoss
from .pfvnet import PFVnet, PFVnetFast
from .registry import ENHANCERS, register_enhancer
from .sci import SCI, SelfCalibratedLoss
from .ssim_loss import MSSSIML1Loss
from .tonenet import ToneNet
from .tonenet_losses import MatchedExposureLoss, NeighbourLoss

for _module in pkgutil.iter_modules(__path__):  # so that a new enhancer is one file
    importlib.import_module(f'{__name__}.{_module.name}')

__all__ = [
    'ENHANCERS',
    'SCI',
    'LIENet',
    'MSSSIML1Loss',
    'MatchedExposureLoss',
    'NeighbourLoss',
    'PFVnet',
    'PFVnetFast',
    'SelfCalibratedLoss',
    'ToneNet',
    'ZeroReferenceLoss',
    'register_enhancer',
]
