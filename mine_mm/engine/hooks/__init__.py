"""Hooks that every run gets, whatever its toolbox."""

from .channels_last import ChannelsLastHook
from .checkpoint import LastAndBestHook
from .curves import CurvesHook
from .degraded_scores import DegradedScoresHook
from .progress import ProgressHook

__all__ = ['ChannelsLastHook', 'CurvesHook', 'DegradedScoresHook', 'LastAndBestHook', 'ProgressHook']
