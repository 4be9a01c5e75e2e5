"""Enhancers as plain modules, in mmengine's root registry.

The contract: an enhancer maps RGB floats in [0, 1], (N, 3, H, W) of any size, to the same.
"""

from .lienet import LIENet
from .losses import ZeroReferenceLoss
from .pfvnet import PFVnet, PFVnetFast
from .ssim_loss import MSSSIML1Loss

ENHANCERS = {network.__name__: network for network in (LIENet, PFVnet, PFVnetFast)}

__all__ = ['ENHANCERS', 'LIENet', 'MSSSIML1Loss', 'PFVnet', 'PFVnetFast', 'ZeroReferenceLoss']
