"""mmagic's models that train an enhancer."""

from .enhancer_editors import MatchedExposureEnhancer, ReferenceEnhancer, ZeroReferenceEnhancer

__all__ = ['MatchedExposureEnhancer', 'ReferenceEnhancer', 'ZeroReferenceEnhancer']
