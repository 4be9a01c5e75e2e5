"""Timing jobs side by side."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from mmengine.registry import MODELS, init_default_scope

from mine_mm.config.components import resolve_components
from mine_mm.config.loading import load_config


def build_model(name: str, overrides: dict[str, Any]) -> Any:
    config = load_config(name, overrides)
    resolve_components(config)
    init_default_scope(config.default_scope)
    return MODELS.build(config.model).eval()


def compare_times(jobs: dict[str, Callable[[], Any]], rounds: int, *, items: int = 1) -> None:
    """The jobs take turns, after one round of warming up. Each median, for one of `items`, is set against the first."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(1000 * (time.perf_counter() - start) / items)
    medians = {name: statistics.median(values[1:]) for name, values in times.items()}
    first = next(iter(medians.values()))
    for name, median in medians.items():
        print(f'{name:36} {median:8.1f} ms  {median / first:7.1%} of the time  {first / median:6.2f}x as fast')
