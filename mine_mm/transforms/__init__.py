"""Data transforms in mmengine's root registry, which every toolbox falls back to."""

from .colour import RandomHSVGain
from .low_light import LowLightSynthesis

__all__ = ['LowLightSynthesis', 'RandomHSVGain']
