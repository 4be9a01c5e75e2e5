"""Without fork, as on Windows, a loader's worker unpickles its data set in a new process that has had no repairs."""

import sys
from collections.abc import Callable
from typing import Any

from torch.utils.data._utils import worker


class _WorkerLoop:
    """torch's own loop. A new process unpickles it ahead of its arguments, and is repaired by that."""

    def __init__(self, stock: Callable[..., None]) -> None:
        self.stock = stock

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        self.stock(*args, **kwargs)

    def __reduce__(self) -> tuple:
        return _loop_after_repairs, ('mmagic.datasets' in sys.modules,)


def _loop_after_repairs(uses_mmagic: bool) -> Callable[..., None]:
    from mine_mm import compat

    (compat.apply_mmagic if uses_mmagic else compat.apply)()
    return worker._worker_loop


def repair() -> None:
    """Have every worker repair its own process first."""
    vars(worker).update(_worker_loop=_WorkerLoop(worker._worker_loop))
