"""What a method costs for one picture. It is measured in a fresh process, which holds nothing else."""

import os
import platform
import statistics
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil

from .methods import Method

SECONDS, LEAST_RUNS, MOST_RUNS = 2.0, 3, 30


def machine() -> list[Any]:
    """What a cost depends on, besides the method and the picture."""
    settings = [os.environ.get(name) for name in ('OMP_NUM_THREADS', 'CUDA_VISIBLE_DEVICES')]
    return [platform.node(), platform.machine(), os.process_cpu_count(), *settings]


def _peak_bytes(job: Callable[[], Any]) -> int:
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.002):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        job()
    finally:
        done.set()
    return max(*sizes, process.memory_info().rss)


def _arithmetic(networks: list[Any], job: Callable[[], Any]) -> dict[str, float]:
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    parameters = sum(weight.numel() for network in networks for weight in network.requires_grad_(False).parameters())
    with FlopCounterMode(display=False) as counter:
        job()
    on_gpu = dict(gpu_memory=torch.cuda.max_memory_allocated() / 1e6) if torch.cuda.is_initialized() else {}
    return dict(parameters=parameters / 1e6, flops=counter.get_total_flops() / 1e9, **on_gpu)


def measure_cost(method: Method, picture: np.ndarray) -> dict[str, float]:
    """Millions of `parameters`, billions of `flops`, the median `latency` in ms, and peak `memory` in MB."""
    enhancer, model = models = method.open()

    def job() -> None:
        seen = enhancer(picture).draw() if enhancer else picture
        if model:
            model(seen)

    memory, times = _peak_bytes(job), []  # type: ignore[var-annotated]
    while len(times) < LEAST_RUNS or (sum(times) < SECONDS and len(times) < MOST_RUNS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    cost = dict(latency=1000 * statistics.median(times), memory=memory / 1e6)
    networks = [each.network for each in models if hasattr(each, 'checkpoint')]  # type: ignore[union-attr]
    is_exported = any(each and each.description.backend for each in models)
    return cost | (_arithmetic(networks, job) if networks and not is_exported else {})
