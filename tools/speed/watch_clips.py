"""`mine-mm watch` on videos, with and without skipping still frames: the network's passes, the time, and the alarms."""

import argparse
import tempfile
import time
from pathlib import Path

from mine_mm.monitor.events import Event
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.rule_settings import RULES
from mine_mm.monitor.settings import site_of_sources


def watch(model: str, video: Path, *, skip: bool) -> tuple[int, float, str]:
    events: list[Event] = []
    with tempfile.TemporaryDirectory() as scratch:
        monitor = Monitor(
            site_of_sources(model, [str(video)], dict(out=Path(scratch), skip_still=skip, snapshot_megabytes=0))
        )
        monitor.log.listeners.append(events.append)
        start = time.perf_counter()
        monitor.watchers[0].read(monitor.stop)
        monitor.log.wait()
    starts = [event for event in events if event['state'] == 'start']
    names = (event['event'] if event['event'] in RULES else event['event'].upper() for event in starts)
    told = ', '.join(f'{name} {event.get("seconds", 0):.1f}' for name, event in zip(names, starts, strict=True))
    return monitor.watchers[0].lanes[0].passes, time.perf_counter() - start, told or 'none'


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('videos', nargs='+', type=Path)
    args = parser.parse_args()
    for file in args.videos:
        runs = [watch(args.model, file, skip=skip) for skip in (False, True)]
        print(
            f'{file.stem:24}', *(f'| {passes:4} passes {seconds:5.1f} s  {told:24}' for passes, seconds, told in runs)
        )
