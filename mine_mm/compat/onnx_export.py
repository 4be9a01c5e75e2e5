"""MMDeploy's rewriters need the tracing ONNX exporter, which is no longer ``torch.onnx.export``'s default."""

import inspect
from typing import Any

import torch
from mmdeploy.core import FUNCTION_REWRITER


def export_by_tracing(*args: Any, **kwargs: Any) -> Any:
    """Stand in for ``torch.onnx.export`` while MMDeploy exports, and only then."""
    return FUNCTION_REWRITER.get_context().origin_func(*args, **{'dynamo': False, **kwargs})


def repair() -> None:
    """Choose the tracing exporter on a torch that has two."""
    if 'dynamo' in inspect.signature(torch.onnx.export).parameters:
        FUNCTION_REWRITER.register_rewriter('torch.onnx.export')(export_by_tracing)
