"""What the terminal shows."""

import time
from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from mine_mm.data.records import printable

from .events import Event
from .lanes import Lane
from .watcher import Watcher


def event_line(event: Event) -> str:
    words = (
        event.get(key) for key in ('time', 'camera', 'event', 'zone', 'line', 'rule', 'state', 'direction', 'detail')
    )
    line = '  '.join(map(str, filter(None, words))) + (f'  at {event["seconds"]:.1f} s' if 'seconds' in event else '')
    return ''.join(filter(str.isprintable, printable(line)))


def rate_and_lag(lane: Lane) -> tuple[float, float]:
    """Looks a second, lately, and the longest that one of those ended after its newest frame arrived."""
    looks = list(lane.looks)
    if len(looks) < 2:
        return 0, 0
    span = max(looks[-1][0], time.monotonic() - lane.interval) - looks[0][0]
    return (len(looks) - 1) / max(span, 1e-3), max(lag for _, lag in looks)


def _calm_state(watcher: Watcher) -> str:
    if watcher.is_done or not watcher.size:
        return 'ended' if watcher.is_done else 'connecting'
    if watcher.status.is_blind or any(lane.judged_at is None for lane in watcher.lanes):
        return 'not judged'
    return 'watching, dark' if watcher.status.is_dark else 'watching'


def status_table(watchers: Sequence[Watcher]) -> Table:
    table = Table('camera', 'state', 'frames/s', 'lag (s)', 'last alarm', box=None)
    for watcher in watchers:
        rates, lags = zip(*map(rate_and_lag, watcher.lanes), strict=True)
        table.add_row(
            Text(printable(watcher.camera.name)),
            Text(', '.join(watcher.status.active) or _calm_state(watcher), 'bold red' if watcher.status.active else ''),
            ' '.join(f'{rate:.1f}' for rate in rates),
            f'{max(lags):.2f}' if watcher.is_live and any(rates) else '-',
            watcher.status.last_alarm or '-',
        )
    return table
