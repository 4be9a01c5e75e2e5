"""Drawings of results, plots and tables."""

from mine_mm import compat

compat.apply()
