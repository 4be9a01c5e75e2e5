"""Learning-rate schedules that mmengine lacks."""

from typing import Any

from mmengine.optim import LinearLR
from mmengine.registry import PARAM_SCHEDULERS


@PARAM_SCHEDULERS.register_module()
class WarmUpLR(LinearLR):
    """With `convert_to_iter_based`, a linear rise over `end` epochs or `min_steps` steps, whichever is longer."""

    @classmethod
    def build_iter_from_epoch(cls, *, end: int, min_steps: int, epoch_length: int, **settings: Any) -> WarmUpLR:
        return cls(**{**settings, 'by_epoch': False, 'end': max(end * epoch_length, min_steps)})
