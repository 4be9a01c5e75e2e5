"""Enhancers as plain modules, in mmengine's root registry.

The contract: an enhancer maps RGB floats in [0, 1], (N, 3, H, W) of any size, to the same.
"""

from .lienet import LIENet
from .losses import ZeroReferenceLoss
from .pfvnet import PFVnet, PFVnetFast
from .sci import SCI, SelfCalibratedLoss
from .ssim_loss import MSSSIML1Loss
from .tonenet import ToneNet
from .tonenet_losses import MatchedExposureLoss, NeighbourLoss

ENHANCERS = {network.__name__: network for network in (LIENet, PFVnet, PFVnetFast, SCI, ToneNet)}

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
]
