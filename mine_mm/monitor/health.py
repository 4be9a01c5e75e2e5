"""How the cameras and the receivers are doing, for the terminal, the page and those who poll."""

import time
from typing import Any

from .lanes import Lane
from .rule_settings import ALARMS
from .watcher import Watcher


def rate_and_lag(lane: Lane) -> tuple[float, float]:
    """Looks a second, lately, and the longest that one of those ended after its newest frame arrived."""
    looks = list(lane.looks)
    if len(looks) < 2:
        return 0, 0
    span = max(looks[-1][0], time.monotonic() - lane.interval) - looks[0][0]
    return (len(looks) - 1) / max(span, 1e-3), max(lag for _, lag in looks)


def calm_state(watcher: Watcher) -> str:
    if watcher.is_done or not watcher.size:
        return 'ended' if watcher.is_done else 'connecting'
    if watcher.status.is_blind or any(lane.judged_at is None for lane in watcher.lanes):
        return 'not judged'
    return 'watching, dark' if watcher.status.is_dark else 'watching'


def what_is_on(watcher: Watcher) -> dict[str, list[dict[str, str]]]:
    """Its `alarms` and `faults`, each an `event` with its `zone`, `model` or `rule`."""
    on = watcher.status.on
    return dict(
        alarms=[each for each in on if each['event'] in ALARMS],
        faults=[each for each in on if each['event'] not in ALARMS],
    )


def camera_health(watcher: Watcher) -> dict[str, Any]:
    """`rate` and `lag` are those of its slowest model. A file has no lag."""
    rates, lags = zip(*map(rate_and_lag, watcher.lanes), strict=True)
    lag = round(max(lags), 3) if watcher.is_live and any(rates) else None
    return dict(state=calm_state(watcher), **what_is_on(watcher), rate=round(min(rates), 2), lag=lag)
