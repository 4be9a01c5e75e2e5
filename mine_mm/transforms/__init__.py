"""Data transforms in mmengine's root registry, which every toolbox falls back to."""

from .colour import RandomHSVGain
from .fusion import EntropyFrameFusion, RandomMotionGain
from .low_light import LowLightSynthesis

__all__ = ['EntropyFrameFusion', 'LowLightSynthesis', 'RandomHSVGain', 'RandomMotionGain']
