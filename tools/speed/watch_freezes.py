"""When `mine-mm watch` finds a frozen picture after each of many encoders, and whether it takes a still scene for one.

Each video's first frame gets a sensor's noise and a running clock. In one clip of each pair it freezes after 10 s.
"""

import argparse
import itertools
import threading
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from mine_mm.data.video.files import Video
from mine_mm.monitor.events import Event, EventLog
from mine_mm.monitor.logins import Login
from mine_mm.monitor.settings import site_of_sources
from mine_mm.monitor.watcher import Watcher

RATE, SECONDS, FREEZES_AT, SIZE = 5, 80, 10, (480, 272)
X265 = {'preset': 'ultrafast', 'x265-params': 'log-level=none:pools=none'}


def _held(kilobits: int) -> dict[str, str]:
    return dict.fromkeys(['b', 'maxrate', 'bufsize'], f'{kilobits}k')


ENCODINGS: dict[str, tuple[str, dict[str, str]]] = {
    'x264-crf18': ('libx264', dict(crf='18')),
    'x264-crf30': ('libx264', dict(crf='30', bf='0')),
    'x264-gop10s': ('libx264', dict(crf='23', g='50')),
    'x264-gop25s': ('libx264', dict(crf='23', g='125', bf='0')),
    'x264-gop50s': ('libx264', dict(crf='26', g='250')),
    'x264-cbr100': ('libx264', dict(_held(100), bf='0')),
    'x264-cbr500': ('libx264', dict(_held(500), tune='zerolatency')),
    'x264-cbr200-gop10s': ('libx264', dict(_held(200), g='50', bf='0')),
    'x265-crf24': ('libx265', dict(X265, crf='24')),
    'x265-gop12s': ('libx265', dict(X265, crf='28', g='60')),
    'x265-cbr100': ('libx265', X265 | _held(100)),
    'x265-cbr400': ('libx265', dict(X265 | _held(400), tune='zerolatency')),
    'x265-cbr200-gop10s': ('libx265', dict(X265 | _held(200), g='50', tune='zerolatency')),
    'mjpeg': ('mjpeg', dict(qmin='6', qmax='6')),
    'mpeg4': ('mpeg4', dict(qmin='5', qmax='5')),
}


def write(file: Path, scene: np.ndarray, encoding: str, noise: float, is_frozen: bool) -> None:
    codec, options = ENCODINGS[encoding]
    rng = np.random.default_rng(0)
    with av.open(file, 'w') as container:
        usual = dict(g='10', threads='1') | (dict(preset='veryfast') if codec == 'libx264' else {})
        stream: Any = container.add_stream(codec, rate=RATE, options=usual | options)
        context = stream.codec_context
        context.pix_fmt, (context.width, context.height) = 'yuvj420p' if codec == 'mjpeg' else 'yuv420p', SIZE
        for number in range(max(RATE * SECONDS, 2 * int(options.get('g', 0)) + RATE * 10)):
            if not is_frozen or number <= RATE * FREEZES_AT:
                seen = (scene + noise * rng.standard_normal((*SIZE[::-1], 1), np.float32)).clip(0, 255).astype('u1')
            frame = cv2.putText(seen.copy(), f'08:15:{number // RATE:02}', (8, 20), 0, 0.5, (230, 230, 230))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format='bgr24')))
        container.mux(stream.encode())


def faults(file: Path) -> str:
    camera, log = site_of_sources('smoke', [str(file)], {}).cameras[0], EventLog(file.parent, 0)
    told: list[Event] = []
    camera.models = []
    log.listeners.append(told.append)
    Watcher(camera, {}, log, Login(), may_draw=True).read(threading.Event())
    log.wait()
    return ', '.join(f'{e["state"]} {e["seconds"]:.0f} s' for e in told if e['event'] == 'camera_frozen') or 'none'


def main(videos: list[Path], out: Path, noises: list[float]) -> None:
    cv2.setNumThreads(1)
    out.mkdir(parents=True, exist_ok=True)
    for (video, noise), encoding in itertools.product(zip(videos, noises, strict=True), ENCODINGS):
        scene = cv2.resize(next(Video(video).frames()).image, SIZE, interpolation=cv2.INTER_AREA).astype('f4')
        print(f'{video.stem:24} {encoding:20}', end='')
        for kind in ('frozen', 'live'):
            if not (file := out / f'{video.stem}_{noise:g}_{encoding}_{kind}.mp4').exists():
                write(file, scene, encoding, noise, kind == 'frozen')
            print(f' {kind}: {faults(file):24}', end='')
        print(flush=True)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('videos', nargs='+', type=Path)
    parser.add_argument('--noises', nargs='+', type=float, required=True, help='in grey levels, one for each video')
    parser.add_argument('--out', type=Path, required=True, help='the clips are kept there, and not made again')
    main(**vars(parser.parse_args()))
