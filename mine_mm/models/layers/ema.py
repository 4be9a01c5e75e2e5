"""The average of a detector's weights, updated in one call."""

import math

import torch
from mmdet.models.layers import ExpMomentumEMA
from mmdet.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class ForeachExpMomentumEMA(ExpMomentumEMA):
    """mmdet's `ExpMomentumEMA`, which launches two kernels for each tensor and reads its step count back for each."""

    _pairs: tuple[list[Tensor], list[Tensor]] | None = None

    @torch.no_grad()
    def update_parameters(self, model: nn.Module) -> None:
        steps = int(self.steps)
        if not (steps and self.update_buffers and steps % self.interval == 0):
            super().update_parameters(model)
            return
        if self._pairs is None:
            averages, sources = self.module.state_dict(keep_vars=True), model.state_dict(keep_vars=True)
            names = [name for name, value in averages.items() if value.is_floating_point()]
            self._pairs = [averages[name] for name in names], [sources[name] for name in names]
        torch._foreach_lerp_(*self._pairs, (1 - self.momentum) * math.exp(-(1 + steps) / self.gamma) + self.momentum)
        self.steps += 1
