"""Muon (Jordan et al., 2024) for convolutions. torch's own takes only matrices, and torch 2.1 has none."""

from collections.abc import Iterable
from typing import Any

import torch
from mmengine.registry import OPTIMIZERS
from torch import Tensor

from mine_mm.compat.cpu_amp import has_fast_bfloat16

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
LEAST_SIDE = 8  # a thinner matrix, such as a class layer's, has too few directions to even out


def orthogonalise(matrix: Tensor) -> Tensor:
    """The matrix with each of its singular values taken to about 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    x = (matrix / (matrix.norm() + 1e-12)).to(torch.bfloat16 if matrix.is_cuda or has_fast_bfloat16() else torch.float)
    a, b, c = NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


@OPTIMIZERS.register_module(name='ConvMuon')
class ConvMuon(torch.optim.Optimizer):
    """Steps each filter bank along its orthogonalised momentum, and all else as AdamW does.

    A step has about AdamW's size, so both take the same learning rate and weight decay.
    """

    def __init__(self, params: Iterable[Any], lr: float, *, momentum: float = 0.9, weight_decay: float = 0) -> None:
        super().__init__(params, dict(lr=lr, momentum=momentum, weight_decay=weight_decay))

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group['params']:
                if weight.grad is not None:
                    direction = self._direction(weight, weight.grad, group['momentum'])
                    weight.mul_(1 - group['lr'] * group['weight_decay']).sub_(direction, alpha=group['lr'])

    def _direction(self, weight: Tensor, gradient: Tensor, momentum: float) -> Tensor:
        is_bank = weight.ndim > 1 and min(weight.shape[:2]) >= LEAST_SIDE
        if not (state := self.state[weight]):
            state.update(
                step=0, mean=torch.zeros_like(weight), **{} if is_bank else dict(square=torch.zeros_like(weight))
            )
        state['step'] += 1
        mean = state['mean'].lerp_(gradient, 1 - momentum)
        if is_bank:
            ahead = gradient.lerp(mean, momentum).flatten(1)  # Nesterov's
            return (0.2 * max(ahead.shape) ** 0.5 * orthogonalise(ahead)).reshape(weight.shape)
        square = state['square'].lerp_(gradient.square(), 0.01)
        return mean / (1 - momentum ** state['step']) / ((square / (1 - 0.99 ** state['step'])).sqrt() + 1e-8)
