"""Muon (Jordan et al., 2024) for convolutions. torch's own takes only matrices."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from mmengine.registry import OPTIMIZERS
from torch import Tensor

from mine_mm.compat.cpu_amp import has_fast_bfloat16

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
LEAST_SIDE = 8  # a thinner matrix, such as a class layer's, has too few directions to even out


def orthogonalise(matrices: Tensor) -> Tensor:
    """The matrices (N, rows, columns), with each of their singular values taken to about 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.to(torch.bfloat16 if x.is_cuda or has_fast_bfloat16() else torch.float)
    a, b, c = NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


@OPTIMIZERS.register_module(name='ConvMuon')
class ConvMuon(torch.optim.Optimizer):
    """Steps each filter bank along its orthogonalised momentum, and all else as AdamW does.

    A step has about AdamW's size, so both take the same learning rate and weight decay. The tensors of a group step
    together, and banks of one shape are orthogonalised as a batch.
    """

    def __init__(self, params: Iterable[Any], lr: float, *, momentum: float = 0.9, weight_decay: float = 0) -> None:
        super().__init__(params, dict(lr=lr, momentum=momentum, weight_decay=weight_decay))

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            if not (weights := [weight for weight in group['params'] if weight.grad is not None]):
                continue
            banks: dict[torch.Size, list[Tensor]] = defaultdict(list)
            others: list[Tensor] = []
            for weight in weights:
                is_bank = weight.ndim > 1 and min(weight.shape[:2]) >= LEAST_SIDE
                (banks[weight.shape] if is_bank else others).append(weight)
                if not (state := self.state[weight]):
                    moments = ('mean',) if is_bank else ('mean', 'square')
                    state.update({name: torch.zeros_like(weight) for name in moments}, step=0)
                state['step'] += 1
            torch._foreach_lerp_(self._kept('mean', weights), [each.grad for each in weights], 1 - group['momentum'])
            torch._foreach_mul_(weights, 1 - group['lr'] * group['weight_decay'])
            for alike in banks.values():
                self._step_banks(alike, group['lr'], group['momentum'])
            if others:
                self._step_as_adam(others, group['lr'], group['momentum'])

    def _kept(self, name: str, weights: list[Any]) -> list[Any]:
        return [self.state[weight][name] for weight in weights]

    def _step_banks(self, banks: list[Any], lr: float, momentum: float) -> None:
        gradients, means = torch.stack([bank.grad for bank in banks]), torch.stack(self._kept('mean', banks))
        ahead = gradients.lerp_(means, momentum).flatten(2)  # Nesterov's
        directions = ahead.copy_(orthogonalise(ahead)).unflatten(2, banks[0].shape[1:]).unbind()
        torch._foreach_sub_(banks, directions, alpha=lr * 0.2 * max(ahead.shape[1:]) ** 0.5)

    def _step_as_adam(self, weights: list[Any], lr: float, momentum: float) -> None:
        gradients, squares, steps = (
            [each.grad for each in weights],
            *(self._kept(k, weights) for k in ('square', 'step')),
        )
        torch._foreach_mul_(squares, 0.99)
        torch._foreach_addcmul_(squares, gradients, gradients, value=0.01)
        scales = torch._foreach_div(squares, [1 - 0.99**step for step in steps])
        torch._foreach_sqrt_(scales)
        torch._foreach_add_(scales, 1e-8)
        torch._foreach_addcdiv_(weights, self._kept('mean', weights), scales, [-lr / (1 - momentum**n) for n in steps])
