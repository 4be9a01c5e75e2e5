"""Running a module as a compiled graph, at each input shape that keeps coming."""

import io
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_flatten, tree_unflatten

from mine_mm.compat.onnx_export import BY_TRACING
from mine_mm.runtime.backends import Network, open_onnx

PATIENCE = 3  # passes at a shape before it is compiled, so that a few images never wait for that
MOST_PIXELS = 2560 * 1440  # a graph keeps all of its maps
TOLERANCE = 0.05  # of an output's norm: above bfloat16's error, and below a wrong trace's
EXPORT_SETTINGS: dict[str, Any] = BY_TRACING | dict(
    input_names=['input'],
    opset_version=17,
    # An unknown operator is then the back end's to refuse. The exporter would print the whole graph.
    operator_export_type=torch.onnx.OperatorExportTypes.ONNX_FALLTHROUGH,
)

_tracing = threading.Lock()  # torch's exporter has global state


class Compiling:
    """Stands for `module`, which maps one tensor to any nest of tensors, and whose weights must no longer change.

    The first shape that keeps coming gets a graph of its own, which is the fastest. The others share one that takes
    any. Graphs live in this object alone, so none can outlive its weights. They may use bfloat16. A shape at which the
    graph fails, or gives another answer, stays on torch, and so does all on a GPU.
    """

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        self.passes: Counter[torch.Size] = Counter()
        self.runners: dict[torch.Size, Callable[[Tensor], Any]] = {}
        self._any_shape: Any = None

    def __call__(self, inputs: Tensor) -> Any:
        if inputs.shape not in self.runners:
            self.passes[inputs.shape] += 1
            if self.passes[inputs.shape] <= PATIENCE or not inputs.is_cpu or inputs[:, 0].numel() > MOST_PIXELS:
                return self.module(inputs)
            with _tracing:
                self.runners[inputs.shape] = self.runners.get(inputs.shape) or self._runner(inputs)
        return self.runners[inputs.shape](inputs)

    def _runner(self, inputs: Tensor) -> Callable[[Tensor], Any]:
        wanted, nest = tree_flatten(self.module(inputs))

        def run(batch: Tensor) -> Any:
            return tree_unflatten(list(map(torch.from_numpy, network(batch.contiguous().numpy()))), nest)

        with suppress(Exception):  # the exporter and each back end raise types of their own
            if len(self.runners) == 1:
                self._any_shape = self._compile(inputs, dynamic_axes=dict(input={2: 'height', 3: 'width'}))
            network = self._any_shape if self.runners else self._compile(inputs)
            pairs = zip(tree_flatten(run(inputs))[0], wanted, strict=True)
            if all(got.shape == want.shape and (got - want).norm() <= TOLERANCE * want.norm() for got, want in pairs):
                return run
        return self.module

    def _compile(self, inputs: Tensor, **settings: Any) -> Network:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')  # the tracer's doubts; the check on another input settles them
            file: Any = io.BytesIO()
            torch.onnx.export(self.module, (torch.zeros_like(inputs),), file, **EXPORT_SETTINGS, **settings)
        return open_onnx(file.getvalue())
