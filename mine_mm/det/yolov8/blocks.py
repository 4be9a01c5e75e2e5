"""The path of `mine_mm.models.layers` in release 0.1.0."""

from mine_mm.models.layers import SPPF, C2f, ConvBlock

__all__ = ['SPPF', 'C2f', 'ConvBlock']
