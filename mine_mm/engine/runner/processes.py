"""Setting up the process of a run: its peers and its memory."""

import ctypes
import itertools
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dist import broadcast_object_list, init_dist, is_distributed, is_main_process

from mine_mm.errors import UserError

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4

_runs = itertools.count(1)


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
    config = Config(config.to_dict(), filename=config.filename, format_python_code=False)  # or each save runs yapf
    config.default_hooks = {**config.default_hooks, 'progress': dict(type='ProgressHook')}
    # mmengine keeps one scope and one logger for each name and second, which two quick runs would share.
    config.experiment_name = f'{config.get("experiment_name") or "run"}_{next(_runs)}'
    (config.get('visualizer') or {}).pop('name', None)  # and one visualizer for each name, with the first run's folder
    if is_distributed():  # or every process would draw the same augmentations
        config.randomness = {**config.get('randomness', dict(seed=None)), 'diff_rank_seed': True}
    if is_distributed() and not torch.cuda.is_available():
        unused = config.get('find_unused_parameters', False)
        config.model_wrapper_cfg = dict(device_ids=None, broadcast_buffers=False, find_unused_parameters=unused)
    return config


def from_main_process[Value](work: Callable[[], Value]) -> Value:
    """Do `work` once, and give every process its result, or its UserError."""
    box: list[Any] = [None]
    if is_main_process():
        try:
            box[0] = work()
        except UserError as error:
            box[0] = error
    broadcast_object_list(box)
    if isinstance(box[0], UserError):
        raise box[0]
    return box[0]
