"""mmcv-lite has no ``mmcv._ext``, without which ``mmcv.ops``, and so mmdet's models, do not import."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from typing import NoReturn

from mine_mm.compat import operators

MODULE = 'mmcv._ext'


def is_compiled() -> bool:
    """Tell whether mmcv's operators are its own compiled ones rather than the bridge."""
    spec = find_spec(MODULE)
    return spec is not None and spec.loader is not None


def _missing_operator(name: str) -> Callable[..., NoReturn]:
    """Stand in for an operator, since mmcv checks on import that all of them exist."""
    if name.startswith('_'):
        raise AttributeError(name)

    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise operators.needs_compiled_mmcv(name)

    return refuse


def repair() -> None:
    """Supply the module where it is absent."""
    if find_spec(MODULE) is not None:
        return
    # With no loader in the spec, mmengine's `mmcv_full_available()` still answers no.
    bridge = module_from_spec(ModuleSpec(MODULE, loader=None))
    vars(bridge).update({operator.__name__: operator for operator in operators.BRIDGED}, __getattr__=_missing_operator)
    sys.modules[MODULE] = bridge
