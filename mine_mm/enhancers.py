"""The path of `mine_mm.models.enhancers` in release 0.1.0."""

from mine_mm.models.enhancers import register_enhancer

__all__ = ['register_enhancer']
