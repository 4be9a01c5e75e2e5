"""Hooks that every run gets, whatever its toolbox."""

from .checkpoint import LastAndBestHook
from .curves import CurvesHook
from .progress import ProgressHook

__all__ = ['CurvesHook', 'LastAndBestHook', 'ProgressHook']
