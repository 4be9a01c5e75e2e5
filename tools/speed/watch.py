"""`mine-mm watch` on 720p RTSP cameras that play a video: each one's rate and lag, and the process's memory and load.

The server and its publishers run on the same machine, in other processes.
"""

import argparse
import itertools
import multiprocessing
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from rtsp_server import RATE, Server, find_server, write_footage

from mine_mm.data.video import Video
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.settings import site_of_sources

WARM_UP_SECONDS, LINES = 15, 6


def serve(folder: Path, video: Path, cameras: int, pipe: Any) -> None:
    frames = (cv2.resize(frame.image, (1280, 720)) for frame in itertools.islice(Video(video).frames(), 12 * RATE))
    footage = write_footage(folder / 'footage.h264', frames)
    with closing(Server(folder, 'secret')) as server:
        for number in range(cameras):
            server.publish(str(number), footage)
        pipe.send(server.address)
        pipe.recv()


def measure(monitor: Monitor, seconds: float) -> None:
    process, lanes = psutil.Process(), [lane for watcher in monitor.watchers for lane in watcher.lanes]
    looks: list[set[tuple[float, float]]] = [set() for _ in lanes]
    start, span, lines = time.monotonic() + WARM_UP_SECONDS, seconds / LINES, itertools.count(1)
    process.cpu_percent()

    def on_tick() -> None:
        nonlocal start
        for lane, seen in zip(lanes, looks, strict=True):
            seen.update(look for look in list(lane.looks) if look[0] > start)
        if (now := time.monotonic()) > start + span:
            lags = [lag for seen in looks for _, lag in seen] or [np.nan]
            rates = ' '.join(f'{len(seen) / (now - start):.2f}' for seen in looks)
            print(
                f'{(line := next(lines)) * span:6.0f} s  frames/s {rates}  lag: median {np.median(lags):.2f} s, '
                f'most {max(lags):.2f} s  {process.memory_info().rss / 1e6:.0f} MB  {process.cpu_percent():.0f}% CPU',
                flush=True,
            )
            start, looks[:] = now, [set() for _ in lanes]
            if line == LINES:
                monitor.stop.set()

    monitor.run(on_tick)


def main(model: str, video: Path, cameras: int, seconds: float, skip: bool) -> None:
    if not find_server():
        raise SystemExit('mediamtx is not installed. Run `make .venv-rtsp`.')
    context = multiprocessing.get_context('spawn')
    ours, theirs = context.Pipe()
    with tempfile.TemporaryDirectory() as scratch:
        (server := context.Process(target=serve, args=(Path(scratch), video, cameras, theirs))).start()
        theirs.close()
        try:
            address = ours.recv()
            sources = [f'rtsp://viewer:secret@{address}/{number}' for number in range(cameras)]
            measure(Monitor(site_of_sources(model, sources, dict(out=Path(scratch, 'out'), skip_still=skip))), seconds)
        finally:
            ours.send('done')
            server.join()


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model')
    parser.add_argument('video', type=Path)
    parser.add_argument('--cameras', type=int, default=4)
    parser.add_argument('--seconds', type=float, default=60)
    parser.add_argument('--skip', action='store_true', help='skip still frames, as the command does by default')
    main(**vars(parser.parse_args()))
