"""Data transforms in mmengine's root registry, which every toolbox falls back to."""

from .clahe import LuminanceCLAHE
from .colour import RandomHSVGain
from .dust import DustMistSynthesis, RandomEddies
from .fusion import EntropyFrameFusion, RandomMotionGain
from .low_light import LowLightSynthesis
from .pairs import LoadPair, RandomInterference, RandomPairColour, RandomPairView

__all__ = [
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
