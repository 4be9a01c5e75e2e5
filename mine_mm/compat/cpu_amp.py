"""mmengine's ``AmpOptimWrapper`` refuses the CPU, although torch autocasts to bfloat16 there."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.optim import OptimWrapper
from mmengine.registry import OPTIM_WRAPPERS
from torch import nn


def has_fast_bfloat16() -> bool:
    """Whether the processor computes in bfloat16. Elsewhere torch emulates it."""
    return torch.cpu._is_avx512_bf16_supported()


def _skips_columns(module: nn.Module) -> bool:
    """Whether it is a strided convolution, padded with zeros so that one column and two both give one."""
    return (
        isinstance(module, nn.Conv2d)
        and module.stride[1] > 1
        and module.padding_mode == 'zeros'
        and module.padding[1] * 2 == module.dilation[1] * (module.kernel_size[1] - 1)
    )


def _widen(_: nn.Module, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
    """On a map one column wide, torch's bfloat16 kernel leaves garbage in a strided convolution's weight gradient.

    A second column of zeros is what the padding would have supplied, so the output is the same.
    """
    return (nn.functional.pad(inputs[0], (0, 1)), *inputs[1:]) if inputs[0].shape[-1] == 1 else inputs


class CpuAmpOptimWrapper(OptimWrapper):
    """Mixed precision on a CPU: bfloat16, which has the range of float32 and so needs no loss scaling.

    Unless `dtype` insists, it stays in float32 where that is faster.
    It takes ``AmpOptimWrapper``'s settings and saved state, so that a GPU run's config and checkpoint work unchanged.
    """

    def __init__(self, loss_scale: object = None, dtype: object = None, use_fsdp: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.autocast = has_fast_bfloat16() if dtype is None else dtype not in ('float32', torch.float32)

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), ExitStack() as stack:
            if self.autocast:
                stack.enter_context(torch.autocast('cpu', dtype=torch.bfloat16))
                for module in filter(_skips_columns, model.modules()):
                    stack.enter_context(module.register_forward_pre_hook(_widen))
            yield

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict({key: value for key, value in state_dict.items() if key != 'loss_scaler'})


def repair() -> None:
    """On a machine with no accelerator that it accepts, make ``type='AmpOptimWrapper'`` build the CPU's."""
    if get_device() in ('cpu', 'mps'):
        OPTIM_WRAPPERS.register_module('AmpOptimWrapper', force=True, module=CpuAmpOptimWrapper)
