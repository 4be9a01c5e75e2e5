"""Synthetic darkness as a data transform."""

from mmengine.registry import TRANSFORMS

from mine_mm.imaging.degradations import LowLight

from .degradation import Degradation


@TRANSFORMS.register_module()
class LowLightSynthesis(LowLight, Degradation):
    """Darken `img`, a uint8 picture, by a random amount. It takes the arguments of both its bases."""
