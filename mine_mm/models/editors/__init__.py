"""mmagic's models that train an enhancer."""

from mine_mm import compat

compat.apply_mmagic()

from .enhancer_editors import MatchedExposureEnhancer, ReferenceEnhancer, ZeroReferenceEnhancer  # noqa: E402

__all__ = ['MatchedExposureEnhancer', 'ReferenceEnhancer', 'ZeroReferenceEnhancer']
