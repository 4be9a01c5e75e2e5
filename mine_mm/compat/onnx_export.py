"""MMDeploy ends in ``TorchExportError``: it needs the tracing ONNX exporter, which is no longer torch's default."""

from typing import Any

BY_TRACING: dict[str, Any] = dict(dynamo=False)


def repair() -> None:
    """Choose the tracing exporter while MMDeploy exports, and only then."""
    from mmdeploy.core import FUNCTION_REWRITER

    @FUNCTION_REWRITER.register_rewriter('torch.onnx.export')
    def export_by_tracing(*args: Any, **kwargs: Any) -> Any:
        context = FUNCTION_REWRITER.get_context()
        folds = context.cfg.get('onnx_config', {}).get('do_constant_folding', True)  # which MMDeploy does not pass on
        return context.origin_func(*args, **(BY_TRACING | dict(do_constant_folding=folds) | kwargs))
