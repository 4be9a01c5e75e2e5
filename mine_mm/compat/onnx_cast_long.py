"""MMDeploy's RoIAlign, and so any two-stage detector, is exported with a private function that torch removed."""

from importlib import import_module
from typing import Any

from torch.onnx import TensorProtoDataType


def _cast_long(graph: Any, value: Any, non_blocking: bool) -> Any:
    return graph.op('Cast', value, to_i=TensorProtoDataType.INT64)


def repair() -> None:
    """Supply ``_cast_Long`` where it is absent."""
    # The attribute of this name on `torch.onnx` is another module than the one that MMDeploy imports.
    vars(import_module('torch.onnx.symbolic_opset9')).setdefault('_cast_Long', _cast_long)
