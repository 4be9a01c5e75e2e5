"""The path of `mine_mm.datasets.transforms.degradation` in release 0.1.0."""

from mine_mm.datasets.transforms.degradation import Degradation

__all__ = ['Degradation']
