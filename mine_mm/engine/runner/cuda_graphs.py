"""A function's CUDA kernels, recorded once and then launched in one call."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

WARM_UP_RUNS = 2  # for cuDNN to pick its kernels, and for whatever is made on first use


def can_record(tensor: Tensor) -> bool:
    """Graphs are opt-in until `tests/test_gpu.py` has passed on a GPU."""
    return tensor.is_cuda and os.environ.get('MINE_MM_CUDA_GRAPHS') == '1'


class CudaGraph:
    """Stands for `function` on tensors shaped as `inputs`, on any device. Each call overwrites the last one's outputs.

    The function must not read a value back to the host.
    """

    def __init__(self, function: Callable[..., Any], inputs: Sequence[Tensor], device: torch.device) -> None:
        self.inputs = [each.to(device, copy=True) for each in inputs]
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.device(device):
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):
                for _ in range(WARM_UP_RUNS):
                    function(*self.inputs)
            torch.cuda.current_stream().wait_stream(stream)
            # A loader's thread goes on pinning memory meanwhile.
            with torch.cuda.graph(self.graph, stream=stream, capture_error_mode='thread_local'):
                self.outputs = function(*self.inputs)

    def __call__(self, *inputs: Tensor) -> Any:
        for held, given in zip(self.inputs, inputs, strict=True):
            held.copy_(given, non_blocking=True)
        self.graph.replay()
        return self.outputs
