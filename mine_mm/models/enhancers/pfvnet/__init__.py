"""PFVnet, the parallel fusion visual network of the coal-rock paper, and a fast one on the same blocks."""

from .fast import PFVnetFast
from .network import PFVnet

__all__ = ['PFVnet', 'PFVnetFast']
