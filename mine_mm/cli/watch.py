"""`mine-mm watch`."""

import argparse
import signal
import time
from pathlib import Path
from typing import Any

from mine_mm.errors import UserError
from mine_mm.paths import user_path

from . import options

SECONDS_BETWEEN_TABLES = 300  # where the output is a log, and no terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('model', metavar='MODEL', help="a model; or a site's YAML file, which names the sources")
    parser.add_argument('sources', nargs='*', metavar='SOURCE', help='RTSP or HTTP URLs, USB cameras, or videos')
    parser.add_argument('--config', metavar='CONFIG', help='for a checkpoint that has modules of your own')
    parser.add_argument(
        '--out', type=Path, metavar='DIR', help='for events, pictures and clips (default: work_dirs/watch)'
    )
    options.add_device_option(parser)
    parser.add_argument('--serve', metavar='[HOST:]PORT', help='show a page there, with /health and /metrics')
    parser.add_argument('--webhook', metavar='URL', help='post each event there too')
    parser.add_argument('--mqtt', metavar='URL', help='publish each event there too, as mqtt://HOST/TOPIC')
    parser.add_argument('--rate', type=float, metavar='N', help='frames judged each second (default: 5)')
    parser.add_argument('--score-thr', type=float, metavar='S', help="the cut for detections (default: the model's)")
    parser.add_argument('--snapshot-megabytes', type=float, metavar='N', help='the quota (default: 1000)')
    parser.add_argument(
        '--no-skip', dest='skip_still', action='store_false', default=None, help='run the network on still frames too'
    )


def _open(args: argparse.Namespace) -> Any:
    from mine_mm.monitor.monitor import Monitor
    from mine_mm.monitor.settings import read_site, site_of_sources

    keys = 'webhook', 'mqtt', 'rate', 'score_thr', 'snapshot_megabytes', 'skip_still', 'device'
    flags = {key: getattr(args, key) for key in keys}
    flags['out'] = args.out and user_path(args.out).absolute()
    if (Path(args.model).suffix.lower() in ('.yaml', '.yml')) == bool(args.sources):
        raise UserError(
            "Give a model and its sources, as `watch workers rtsp://HOST/PATH`, or a site's YAML file alone."
        )
    if args.config and not args.sources:
        raise UserError("--config goes with one model. In a site's file, name it under a camera's configs.")
    flags['configs'] = args.config and {args.model: args.config}
    site = site_of_sources(args.model, args.sources, flags) if args.sources else read_site(user_path(args.model), flags)
    return Monitor(site, is_served=args.serve is not None)


def run(args: argparse.Namespace) -> int:
    if args.serve is None:
        return _watch(_open(args))
    from mine_mm.monitor.page.access import Access
    from mine_mm.monitor.page.server import serving

    with (access := Access(args.serve)).socket, serving(monitor := _open(args), access):
        print(f'The page is at {access.url}', flush=True)
        return _watch(monitor)


def _watch(monitor: Any) -> int:
    from rich.console import Console
    from rich.live import Live

    from mine_mm.monitor.display import event_line, status_table

    console, lines = Console(markup=False, highlight=False, emoji=False, soft_wrap=True), []  # type: ignore[var-annotated]
    monitor.log.listeners.append(lines.append)  # printed by this thread, so that a stuck terminal stops no camera
    due = time.monotonic() + 10

    def show() -> None:
        nonlocal due
        while lines:
            console.print(event_line(lines.pop(0)))
        if console.is_terminal:
            live.update(status_table(monitor.watchers), refresh=True)
        elif time.monotonic() > due:
            console.print(status_table(monitor.watchers))
            due += SECONDS_BETWEEN_TABLES

    before = {
        number: signal.signal(number, lambda *_: monitor.stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    for name, shared in monitor.models.items():
        console.print(f'{name} runs on {shared.model.device}.')
    console.print(f'The events go to {monitor.site.out}')
    try:
        with Live(console=console, auto_refresh=False) as live:
            monitor.run(show)
            due = 0  # a log ends with each camera's state too
            show()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    failures = {'camera_lost', 'model_failed', 'rule_unjudged'}
    has_failed = any(watcher.is_done and failures & set(watcher.status.active) for watcher in monitor.watchers)
    return int(has_failed or bool(monitor.log.fault))  # events that still wait in memory are lost
