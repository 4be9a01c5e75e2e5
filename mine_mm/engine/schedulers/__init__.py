"""Learning-rate schedules that mmengine lacks."""

from .warm_up import WarmUpLR

__all__ = ['WarmUpLR']
