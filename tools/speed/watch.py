"""`mine-mm watch` on 720p RTSP cameras that play a video: each one's rate and lag, and the process's memory and load.

The server, its publishers and the browser run on the same machine, in other processes. Each camera has a forbidden zone
and a counting line, so that a video of people raises alarms, with their pictures and clips.
"""

import argparse
import itertools
import json
import multiprocessing
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from rtsp_server import RATE, Server, find_server, write_footage

from mine_mm.data.video.files import Video
from mine_mm.monitor.events import EVENTS_FILE
from mine_mm.monitor.evidence import FOLDER
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.page.access import Access
from mine_mm.monitor.page.server import serving
from mine_mm.monitor.settings import make_site

WARM_UP_SECONDS, LINES, SECONDS_BETWEEN_SEARCHES = 15, 6, 10
SHAPES = dict(zones=dict(right=[[0.5, 0], [1, 0], [1, 1], [0.5, 1]]), lines=dict(door=[[0.55, 0], [0.55, 1]]))
ALARMS = dict(entered={'when': 'present', 'class': 'person', 'zone': 'right', 'end_seconds': 2})
OFFLINE = '--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update'
COUNT_PICTURES = "pictures = 0; document.addEventListener('load', e => pictures += !!e.target.closest('article'), true)"


def serve(pipe: Any, folder: Path, video: Path, cameras: int, fps: int) -> None:
    frames = itertools.islice(Video(video).frames(), 0, 12 * RATE, RATE // fps)
    footage = write_footage(folder / 'footage.h264', (cv2.resize(frame.image, (1280, 720)) for frame in frames), fps)
    with closing(Server(folder, 'secret', rate=fps)) as server:
        for number in range(cameras):
            server.publish(str(number), footage)
        pipe.send(server.address)
        pipe.recv()


def browse(pipe: Any, url: str, pictures: Any) -> None:
    """Keeps the page open, counts the `pictures` that it shows, and searches the events now and then."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which('chromium'), args=[*OFFLINE.split(), '--disable-sync']
        )
        page = browser.new_page(viewport=dict(width=1920, height=1080))
        page.goto(url)
        page.wait_for_selector('article')
        page.evaluate(COUNT_PICTURES)
        pipe.send('open')
        kinds = itertools.cycle(['alarms', 'smoke', ''])  # none is of smoke, so that search reads them all
        for second in itertools.takewhile(lambda _: not pipe.poll(1), itertools.count()):
            pictures.value = page.evaluate('pictures')
            if not second % SECONDS_BETWEEN_SEARCHES:
                page.select_option('[name=kind]', next(kinds))


@contextmanager
def apart(job: Callable[..., None], *arguments: Any) -> Iterator[Any]:
    """Runs it in another process, until the end. Gives what it first sends."""
    context = multiprocessing.get_context('spawn')
    ours, theirs = context.Pipe()
    (process := context.Process(target=job, args=(theirs, *arguments))).start()
    theirs.close()
    first = ours.recv()
    try:
        yield first
    finally:
        ours.send('done')
        process.join()


def write_events(file: Path, count: int, cameras: int) -> None:
    """One a minute, up to now."""
    now, detections = datetime.now(UTC), [dict(label='person', score=0.8, box=[90, 310, 215, 640], id=1)]
    with file.open('w', encoding='utf-8') as lines:
        for number in range(count):
            event = dict(time=(now - timedelta(minutes=count - number)).isoformat(), camera=str(number // 2 % cameras))
            event |= dict(event='zone', state=['start', 'end'][number % 2], zone='right', id=uuid.uuid7().hex)
            print(json.dumps(dict(event, detections=detections)), file=lines)


def measure(monitor: Monitor, seconds: float, pictures: Any) -> None:
    process, lanes = psutil.Process(), [lane for watcher in monitor.watchers for lane in watcher.lanes]
    looks: list[set[tuple[float, float]]] = [set() for _ in lanes]
    start, span, lines = time.monotonic() + WARM_UP_SECONDS, seconds / LINES, itertools.count(1)
    shown, kept = 0, monitor.site.out / FOLDER

    def on_tick() -> None:
        nonlocal start, shown
        if (now := time.monotonic()) < start:
            shown, _, _ = pictures.value, process.cpu_percent(), psutil.cpu_percent()
        for lane, seen in zip(lanes, looks, strict=True):
            seen.update(look for look in list(lane.looks) if look[0] > start)
        if now > start + span:
            lags = [lag for seen in looks for _, lag in seen] or [np.nan]
            rates = [len(seen) / (now - start) for seen in looks]
            print(
                f'{(line := next(lines)) * span:6.0f} s  frames/s {min(rates):.2f} to {max(rates):.2f}  '
                f'lag: median {np.median(lags):.2f} s, 99% {np.percentile(lags, 99):.2f} s, most {max(lags):.2f} s  '
                f'{process.memory_info().rss / 1e6:.0f} MB  {process.cpu_percent():.0f}% of a core, '
                f'the machine {psutil.cpu_percent():.0f}% busy  {len(list(kept.glob("*.mp4")))} clips kept  '
                f'page: {(pictures.value - shown) / (now - start) / len(lanes):.1f} frames/s',
                flush=True,
            )
            start, shown, looks[:] = now, pictures.value, [set() for _ in lanes]
            if line == LINES:
                monitor.stop.set()

    monitor.run(on_tick)


def main(model: str, video: Path, cameras: int, fps: int, seconds: float, events: int, skip: bool, page: bool) -> None:
    if not find_server():
        raise SystemExit('mediamtx is not installed. Run `make .venv-rtsp`.')
    if page and not shutil.which('chromium'):
        raise SystemExit('chromium is not installed.')
    with ExitStack() as stack:
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        write_events(out / EVENTS_FILE, events, cameras)
        address = stack.enter_context(apart(serve, out, video, cameras, fps))
        site = {
            str(n): dict(SHAPES, alarms=ALARMS, source=f'rtsp://viewer:secret@{address}/{n}', models=model)
            for n in range(cameras)
        }
        monitor = Monitor(make_site(dict(cameras=site), dict(out=out, skip_still=skip), Path()), is_served=page)
        pictures = multiprocessing.get_context('spawn').Value('i')
        if page:
            stack.enter_context(serving(monitor, access := Access('0')))
            stack.enter_context(apart(browse, access.url, pictures))
        measure(monitor, seconds, pictures)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model', help='a detector of people')
    parser.add_argument('video', type=Path)
    parser.add_argument('--cameras', type=int, default=4)
    parser.add_argument('--fps', type=int, choices=[5, RATE], default=RATE, help='that the cameras send')
    parser.add_argument('--seconds', type=float, default=60)
    parser.add_argument('--events', type=int, default=0, help='that are stored already')
    parser.add_argument('--skip', action='store_true', help='skip still frames, as the command does by default')
    parser.add_argument('--page', action='store_true', help='serve the page, and keep it open in Chromium')
    main(**vars(parser.parse_args()))
