"""SyncBN for processes without a GPU, which torch's own refuses."""

from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.modules.batchnorm import _BatchNorm


class _SumOverProcesses(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, value: Tensor) -> Tensor:
        distributed.all_reduce(total := value.clone(memory_format=torch.contiguous_format))
        return total

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _SumOverProcesses.apply(gradient)


class CpuSyncBatchNorm(_BatchNorm):
    """In training, a batch norm over the batches of all processes together."""

    def _check_input_dim(self, input: Tensor) -> None:
        """It takes (N, C, ...)."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return super().forward(input)
        x = input.float().movedim(1, -1)  # (N, ..., C)
        axes = tuple(range(x.ndim - 1))
        sums = _SumOverProcesses.apply(torch.cat([x.sum(axes), x.new_tensor([x[..., 0].numel()])]))
        count = sums[-1].detach()
        centred = x - (mean := sums[:-1] / count)
        variance = _SumOverProcesses.apply(centred.square().sum(axes)) / count
        if self.running_mean is not None and self.running_var is not None and self.num_batches_tracked is not None:
            self.num_batches_tracked += 1
            share = 1 / int(self.num_batches_tracked) if self.momentum is None else self.momentum
            self.running_mean.lerp_(mean.detach(), share)
            self.running_var.lerp_(variance.detach() * count / (count - 1), share)
        x = centred * (variance + self.eps).rsqrt()
        return (x * self.weight + self.bias if self.affine else x).movedim(-1, 1).to(input.dtype)


def sync_on_cpu(model: nn.Module) -> nn.Module:
    """Turn each of its SyncBN layers into ours, in place."""
    for layer in model.modules():
        if isinstance(layer, nn.SyncBatchNorm):
            layer.__class__ = CpuSyncBatchNorm  # type: ignore[assignment]
    return model
