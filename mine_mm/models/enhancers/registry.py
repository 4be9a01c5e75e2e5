"""The enhancers by name. A checkpoint may name any of these."""

from mmengine.registry import MODELS
from torch import nn

ENHANCERS: dict[str, type[nn.Module]] = {}


def register_enhancer[Network: type[nn.Module]](network: Network) -> Network:
    """In mmengine's root registry, which every toolbox falls back to."""
    ENHANCERS[network.__name__] = MODELS.register_module(module=network)
    return network
