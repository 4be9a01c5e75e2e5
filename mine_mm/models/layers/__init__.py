"""The blocks that backbones, necks and heads are made of."""

from .ema import ForeachExpMomentumEMA
from .psa import PSA
from .uib import C2f_UIB
from .yolov8_blocks import SPPF, C2f, ConvBlock

__all__ = ['PSA', 'SPPF', 'C2f', 'C2f_UIB', 'ConvBlock', 'ForeachExpMomentumEMA']
