"""Hooks that every run gets, whatever its toolbox."""

from .channels_last import ChannelsLastHook
from .checkpoint import LastAndBestHook
from .curves import CurvesHook
from .degraded_scores import DegradedScoresHook
from .frozen_enhancer import FrozenEnhancerCheckHook
from .progress import ProgressHook

__all__ = [
    'ChannelsLastHook',
    'CurvesHook',
    'DegradedScoresHook',
    'FrozenEnhancerCheckHook',
    'LastAndBestHook',
    'ProgressHook',
]
