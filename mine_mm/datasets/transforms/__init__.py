"""Data transforms in mmengine's root registry, which every toolbox falls back to."""

from .colour import RandomHSVGain
from .corruption import Corruption
from .dust import DustMistSynthesis, RandomEddies
from .fusion import EntropyFrameFusion, RandomMotionGain
from .low_light import LowLightSynthesis
from .pairs import LoadPair, RandomInterference, RandomPairColour, RandomPairView
from .prefilters import ClassicalEnhancer, LuminanceCLAHE

__all__ = [
    'ClassicalEnhancer',
    'Corruption',
    'DustMistSynthesis',
    'EntropyFrameFusion',
    'LoadPair',
    'LowLightSynthesis',
    'LuminanceCLAHE',
    'RandomEddies',
    'RandomHSVGain',
    'RandomInterference',
    'RandomMotionGain',
    'RandomPairColour',
    'RandomPairView',
]
