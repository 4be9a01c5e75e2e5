"""Setting up the process of a run: its peers and its memory."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from mmengine.config import Config
from mmengine.dist import broadcast_object_list, init_dist, is_distributed

Value = TypeVar('Value')

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. By default it maps each anew, and every step pays to fault its tensors in."""
    if platform.libc_ver()[0] == 'glibc':
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


@contextmanager
def joined(config: Config, launcher: str) -> Iterator[None]:
    """Join the other processes that `launcher` started. mmengine does so only on GPUs, and too late for us."""
    keep_freed_memory()
    config.launcher = launcher
    if launcher == 'none' or is_distributed():
        yield
        return
    if torch.cuda.is_available() or launcher != 'pytorch':
        init_dist(launcher, **config.get('env_cfg', {}).get('dist_cfg', {}))
    else:
        torch.distributed.init_process_group('gloo')
    yield
    torch.distributed.destroy_process_group()


def for_this_machine(config: Config) -> Config:
    """A copy for the runner, with what holds only for these processes and so stays out of the recorded config."""
    config = config.copy()
    config.default_hooks = {**config.default_hooks, 'progress': dict(type='ProgressHook')}
    if is_distributed() and not torch.cuda.is_available():
        unused = config.get('find_unused_parameters', False)
        config.model_wrapper_cfg = dict(device_ids=None, broadcast_buffers=False, find_unused_parameters=unused)
    return config


def from_main_process(value: Value) -> Value:
    box = [value]
    broadcast_object_list(box)
    return box[0]
