"""What the terminal shows."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from mine_mm.data.records import printable

from .events import Event
from .health import calm_state, rate_and_lag
from .watcher import Watcher


def event_line(event: Event) -> str:
    words = (
        event.get(key) for key in ('time', 'camera', 'event', 'zone', 'line', 'rule', 'state', 'direction', 'detail')
    )
    line = '  '.join(map(str, filter(None, words))) + (f'  at {event["seconds"]:.1f} s' if 'seconds' in event else '')
    return ''.join(filter(str.isprintable, printable(line)))


def status_table(watchers: Sequence[Watcher]) -> Table:
    table = Table('camera', 'state', 'frames/s', 'lag (s)', 'last alarm', box=None)
    for watcher in watchers:
        rates, lags = zip(*map(rate_and_lag, watcher.lanes), strict=True)
        table.add_row(
            Text(printable(watcher.camera.name)),
            Text(', '.join(watcher.status.active) or calm_state(watcher), 'bold red' if watcher.status.active else ''),
            ' '.join(f'{rate:.1f}' for rate in rates),
            f'{max(lags):.2f}' if watcher.is_live and any(rates) else '-',
            watcher.status.last_alarm or '-',
        )
    return table
