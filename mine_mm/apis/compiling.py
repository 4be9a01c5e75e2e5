"""Running a module as a compiled graph, from the first input on, so that no answer depends on its place in a run."""

import io
import threading
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_flatten, tree_map, tree_unflatten

from mine_mm.engine.runner.cuda_graphs import CudaGraph, can_record
from mine_mm.runtime.backends import Network, open_onnx
from mine_mm.runtime.devices import has_bfloat16

MOST_PIXELS = 2560 * 1440  # a graph keeps all of its maps
MOST_CUDA_GRAPHS = 32
TOLERANCE = 0.05  # of an output's norm: above bfloat16's error, and below a wrong trace's
EXPORT_SETTINGS: dict[str, Any] = dict(
    dynamo=False,
    input_names=['input'],
    opset_version=17,
    # An unknown operator is then the back end's to refuse. The exporter would print the whole graph.
    operator_export_type=torch.onnx.OperatorExportTypes.ONNX_FALLTHROUGH,
)

_tracing = threading.Lock()  # torch's exporter has global state

Runner = Callable[[Tensor], Any]


class SlowPathWarning(UserWarning):
    """A graph could not be made, or gave another answer, so plain torch runs in its place."""


class Compiling:
    """Stands for `module`, which maps one tensor to any nest of tensors, and whose weights must no longer change.

    What runs an input shape is settled when that shape first comes, and checked against torch. On a CPU, the first
    shape gets a graph of its own, which is the fastest, and the others share one that takes any. They may use bfloat16.
    Where CUDA graphs are on, each shape gets one. Graphs live in this object alone, so none can outlive its weights.
    """

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        self.runners: dict[torch.Size, Runner] = {}
        self._any_shape: Callable[[bool], Network] | None = None
        self._replaying = threading.Lock()

    def __call__(self, inputs: Tensor) -> Any:
        if inputs.shape not in self.runners:
            with _tracing:
                self.runners[inputs.shape] = self.runners.get(inputs.shape) or self._runner(inputs)
        return self.runners[inputs.shape](inputs)

    def _runner(self, inputs: Tensor) -> Runner:
        if inputs[:, 0].numel() > MOST_PIXELS or not (inputs.is_cpu or can_record(inputs)):
            return self.module
        if inputs.is_cuda and len(self.runners) >= MOST_CUDA_GRAPHS:
            return self.module  # the same kernels, launched one by one
        wanted, nest = tree_flatten(self.module(inputs))
        try:
            for run in [self._on_cuda(inputs)] if inputs.is_cuda else self._on_cpu(inputs, nest):
                pairs = zip(tree_flatten(run(inputs))[0], wanted, strict=True)
                if all(a.shape == b.shape and (a - b).norm() <= TOLERANCE * b.norm() for a, b in pairs):
                    return run
            cause = 'its compiled graph gives other results'
        except Exception as error:  # the exporter and each back end raise types of their own
            cause = f'it cannot be compiled ({type(error).__name__}: {str(error).strip().partition("\n")[0][:200]})'
        warnings.warn(f'The model runs in plain torch, which is slower, since {cause}.', SlowPathWarning, stacklevel=1)
        return self.module

    def _on_cuda(self, inputs: Tensor) -> Runner:
        graph = CudaGraph(self.module, [inputs], inputs.device)

        def run(batch: Tensor) -> Any:
            with self._replaying:
                return tree_map(Tensor.clone, graph(batch))

        return run

    def _on_cpu(self, inputs: Tensor, nest: Any) -> Iterator[Runner]:
        """A runner in bfloat16, where there is that, and one in float32, for weights that magnify its rounding."""

        def run(network: Network, batch: Tensor) -> Any:
            return tree_unflatten(list(map(torch.from_numpy, network(batch.contiguous().numpy()))), nest)

        if self.runners and not self._any_shape:
            self._any_shape = self._trace(inputs, dynamic_axes=dict(input={2: 'height', 3: 'width'}))
        opener = self._any_shape or self._trace(inputs)
        return (partial(run, opener(exact)) for exact in ((False, True) if has_bfloat16() else (True,)))

    def _trace(self, inputs: Tensor, **settings: Any) -> Callable[[bool], Network]:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')  # the tracer's doubts; the check on another input settles them
            file: Any = io.BytesIO()
            torch.onnx.export(self.module, (torch.zeros_like(inputs),), file, **EXPORT_SETTINGS, **settings)
        return cache(partial(open_onnx, file.getvalue()))
