"""An unpickler that builds data and nothing else.

A pickle reaches code by naming it, and changes an object by giving it a state. Both go through a short list here.
Most listed names lead to a narrow version of the real thing: the real ``getattr`` reaches all of Python, and the real
``numpy.ndarray`` and ``numpy.dtype`` turn a file's bytes into object pointers.
"""

import pickle
import re
from collections import Counter, OrderedDict
from typing import Any, ClassVar

import numpy as np
import torch
from mmengine.logging import HistoryBuffer
from mmengine.optim.scheduler import OneCycleParamScheduler


class ForbiddenContentError(pickle.UnpicklingError):
    """The pickle asks for something that is not data. The message says what."""


class StandIn:
    """An inert record of a foreign object: the ``name`` of its class, and its ``state``.

    It ignores arguments and items, and calling it gives another, so that it can stand for a function or a container.
    """

    name = ''
    state: Any = None

    def __init__(self, *args: object) -> None:
        pass

    def __call__(self, *args: object) -> StandIn:
        return StandIn()

    def __setitem__(self, key: object, value: object) -> None:
        pass

    def append(self, item: object) -> None:
        pass


def _saved_method(owner: object, name: str) -> object:
    """Answer the ``getattr`` calls by which mmengine pickles the methods that it keeps in its state."""
    if owner is HistoryBuffer:
        return None  # A buffer gets its statistics from its constructor.
    if owner is OneCycleParamScheduler and name in ('_annealing_cos', '_annealing_linear'):
        return getattr(OneCycleParamScheduler, name)
    raise ForbiddenContentError(f'getattr(..., {name!r})')


def _latin1_bytes(text: str = '', encoding: str = 'latin1') -> bytes:
    if encoding != 'latin1':
        raise ForbiddenContentError(f'the codec {encoding!r}')
    return str.encode(text, 'latin1')


def _plain_dtype(code: str, *flags: object) -> np.dtype:
    if not re.fullmatch(r'[biufcSU]\d+', code):
        raise ForbiddenContentError(f'a NumPy array of type {code!r}')
    return np.dtype(code, False, True)  # A copy, since its byte order is set afterwards.


def _empty_array(*placeholders: object) -> np.ndarray:
    return np.empty(0)


def _scalar(dtype: np.dtype, raw: bytes) -> np.generic:
    if not isinstance(dtype, np.dtype):
        raise ForbiddenContentError(f'a NumPy scalar of type {dtype!r}')
    return np.frombuffer(raw, dtype).copy()[0]


ALLOWED: dict[str, object] = {
    'builtins.bytes': _latin1_bytes,
    'builtins.frozenset': frozenset,
    'builtins.getattr': _saved_method,
    'builtins.set': set,
    '_codecs.encode': _latin1_bytes,
    'collections.Counter': Counter,
    'collections.OrderedDict': OrderedDict,
    'mmengine.config.config.ConfigDict': dict,
    'mmengine.logging.history_buffer.HistoryBuffer': HistoryBuffer,
    'mmengine.optim.scheduler.param_scheduler.OneCycleParamScheduler': OneCycleParamScheduler,
    'numpy.dtype': _plain_dtype,
    'numpy.ndarray': None,  # Only ever an argument of `_reconstruct`.
    'numpy.core.multiarray._reconstruct': _empty_array,  # NumPy 1
    'numpy.core.multiarray.scalar': _scalar,
    'numpy._core.multiarray._reconstruct': _empty_array,  # NumPy 2
    'numpy._core.multiarray.scalar': _scalar,
    'torch.Size': torch.Size,
    'torch.device': torch.device,
    'torch._utils._rebuild_parameter': torch._utils._rebuild_parameter,
    'torch._utils._rebuild_tensor': torch._utils._rebuild_tensor,
    'torch._utils._rebuild_tensor_v2': torch._utils._rebuild_tensor_v2,
    **{str(dtype): dtype for dtype in vars(torch).values() if isinstance(dtype, torch.dtype)},
}


def _fresh_log(state: dict[str, Any]) -> HistoryBuffer:
    """Avoid ``__setstate__``, which puts the file's "statistics methods" into a table that all buffers share."""
    return HistoryBuffer(state['_log_history'], state['_count_history'], state['max_length'])


def _set_state(target: object, state: Any) -> None:
    if isinstance(target, StandIn):
        target.state = state
    elif isinstance(target, np.dtype):
        byte_order_only = target.newbyteorder(state[1]).__reduce__()[2]
        target.__setstate__(byte_order_only)  # type: ignore[attr-defined]
    elif type(target) is np.ndarray:
        target.__setstate__(state)
    elif type(target) is HistoryBuffer:
        vars(target).update(vars(_fresh_log(state)))
    elif type(target) is OrderedDict and state.keys() <= {'_metadata'}:
        vars(target).update(state)
    elif type(target) is dict:  # A ConfigDict.
        target.update(state)
    else:
        raise ForbiddenContentError(f'a change to a {type(target).__name__} object')


class RestrictedUnpickler(pickle._Unpickler):
    """Python's own unpickler rather than the one in C, whose setting of states cannot be overridden."""

    stack: list[Any]
    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)

    def find_class(self, module: str, name: str) -> Any:
        full_name = f'{"builtins" if module == "__builtin__" else module}.{name}'
        return ALLOWED[full_name] if full_name in ALLOWED else self.unknown_name(full_name)

    def unknown_name(self, name: str) -> Any:
        raise ForbiddenContentError(name)

    def _load_build(self) -> None:
        state = self.stack.pop()
        _set_state(self.stack[-1], state)

    def _load_extension(self) -> None:
        raise ForbiddenContentError('a pickle extension code')  # These are cached by process, past `find_class`.

    dispatch[pickle.BUILD[0]] = _load_build
    dispatch.update(dict.fromkeys(pickle.EXT1 + pickle.EXT2 + pickle.EXT4, _load_extension))


class StandInUnpickler(RestrictedUnpickler):
    """Reads a pickled foreign model: whatever is not data becomes a ``StandIn``, and nothing is imported."""

    def find_class(self, module: str, name: str) -> Any:
        return self.unknown_name('builtins.getattr') if name == 'getattr' else super().find_class(module, name)

    def unknown_name(self, name: str) -> type[StandIn]:
        return type('StandIn', (StandIn,), {'name': name})
