"""Models that are built around another model."""

from .with_enhancer import EnhancerMixin

__all__ = ['EnhancerMixin']
