"""Running a module as a compiled graph, at each input shape that keeps coming."""

import io
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_flatten, tree_unflatten

from mine_mm.compat.onnx_export import BY_TRACING
from mine_mm.runtime.backends import open_onnx

PATIENCE = 3  # passes at a shape before it is compiled, so that a few images never wait for that
MOST_GRAPHS = 8  # each holds a copy of the weights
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

    Graphs live in this object alone, so none can outlive its weights. What does not trace, or gives another answer
    once traced, stays on torch. So does all on a GPU. A graph may use bfloat16.
    """

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        self.passes: Counter[torch.Size] = Counter()
        self.graphs: dict[torch.Size, Callable[[Tensor], Any]] = {}

    def __call__(self, inputs: Tensor) -> Any:
        if inputs.shape not in self.graphs:
            self.passes[inputs.shape] += 1
            has_room = inputs.is_cpu and len(self.graphs) < MOST_GRAPHS and inputs[:, 0].numel() <= MOST_PIXELS
            if self.passes[inputs.shape] <= PATIENCE or not has_room:
                return self.module(inputs)
            self.graphs[inputs.shape] = self._compile(inputs)
        return self.graphs[inputs.shape](inputs)

    def _compile(self, inputs: Tensor) -> Callable[[Tensor], Any]:
        wanted, nest = tree_flatten(self.module(inputs))
        try:
            with _tracing, warnings.catch_warnings():
                warnings.simplefilter('ignore')  # the tracer's doubts; the check on another input settles them
                file: Any = io.BytesIO()
                torch.onnx.export(self.module, (torch.zeros_like(inputs),), file, **EXPORT_SETTINGS)
            network = open_onnx(file.getvalue())

            def run(batch: Tensor) -> Any:
                return tree_unflatten(list(map(torch.from_numpy, network(batch.contiguous().numpy()))), nest)

            pairs = zip(tree_flatten(run(inputs))[0], wanted, strict=True)
            return run if all((got - want).norm() <= TOLERANCE * want.norm() for got, want in pairs) else self.module
        except Exception:  # the exporter and each back end raise types of their own for an operator that they lack
            return self.module
