"""MMDeploy rewrites torch's attention with a dropout that is left in training mode, which OpenVINO refuses."""

from typing import Any

from mmdeploy.core import FUNCTION_REWRITER


def as_torch_exports_it(*args: Any, **kwargs: Any) -> Any:
    return FUNCTION_REWRITER.get_context().origin_func(*args, **kwargs)


def repair() -> None:
    """A rewriter for one back end outranks MMDeploy's general one."""
    name = 'torch.nn.functional.scaled_dot_product_attention'
    for backend in ('onnxruntime', 'openvino'):  # OpenVINO runs ONNX Runtime's graphs too
        FUNCTION_REWRITER.register_rewriter(name, backend=backend)(as_torch_exports_it)
