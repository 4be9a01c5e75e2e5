"""Training, testing and prediction from Python. Predicting with an exported folder imports no torch."""

from pkgutil import resolve_name
from typing import Any

from mine_mm.runtime import Detection, Detections, Enhancement, Result, Segmentation

from .inferencer import Inferencer

__all__ = ['Detection', 'Detections', 'Enhancement', 'Inferencer', 'Result', 'Segmentation']

_NEEDING_TORCH = dict(load_config='config.loading', train='apis.training', test='apis.testing')


def __getattr__(name: str) -> Any:
    if name not in _NEEDING_TORCH:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return resolve_name(f'mine_mm.{_NEEDING_TORCH[name]}:{name}')
