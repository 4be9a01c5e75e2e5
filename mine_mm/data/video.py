"""Video files, frame by frame, in constant memory."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from mine_mm.data.frame_times import is_gap
from mine_mm.data.images import MAX_PIXELS
from mine_mm.data.records import BadFile

TIME_BASE = Fraction(1, 90_000)


class Frame(NamedTuple):
    """An upright BGR picture, and its time from the start."""

    image: np.ndarray
    seconds: float


class Video:
    """A file's first video. `interval` is the usual time between frames, and `length` their number, if stated."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as container:
            stream = container.streams.video[0]
            self.interval = 1 / float(stream.guessed_rate or stream.average_rate or 25)
            self.length = stream.frames or None

    def frames(self, every: float | None = None) -> Iterator[Frame]:
        """Each frame, or one `every` so many seconds."""
        with self._open() as container:
            stream = container.streams.video[0]
            stream.codec_context.thread_type = 'AUTO'
            start, seconds, due, count = None, -self.interval, 0.0, 0
            try:
                for count, frame in enumerate(container.decode(stream), 1):  # noqa: B007
                    start = frame.time if start is None else start
                    stated = None if frame.time is None or start is None else frame.time - start
                    seconds = stated if stated is not None and stated > seconds else seconds + self.interval
                    if seconds >= due - self.interval / 2:
                        due = seconds + every if every else 0
                        upright = np.rot90(frame.to_ndarray(format='bgr24'), round(frame.rotation / 90))
                        yield Frame(np.ascontiguousarray(upright), round(seconds, 6))
            except av.FFmpegError as error:
                message = f'is damaged after {count:,} frames ({error.strerror}). Copy it again.'
                raise BadFile(self.path, None, message) from None
            length = float((stream.duration or 0) * (stream.time_base or 0))
            if count and seconds + self.interval < 0.9 * length - 1:
                raise BadFile(self.path, None, f'ends after {seconds:.1f} of its {length:.1f} seconds. Copy it again.')
            if not count:
                raise BadFile(self.path, None, 'has no frame that can be decoded. Copy it again.')

    def _open(self) -> av.container.InputContainer:
        try:  # a playlist saved under a video's name must not reach the network
            container = av.open(f'file:{self.path}', options=dict(protocol_whitelist='file'))
        except av.FFmpegError as error:
            message = f'cannot be read as a video ({error.strerror}). Check the path, and that the file is whole.'
            raise BadFile(self.path, None, message) from None
        codec = next((stream.codec_context for stream in container.streams.video), None)
        if not codec or codec.width * codec.height > MAX_PIXELS:
            container.close()
            raise BadFile(self.path, None, f'has no video of up to {MAX_PIXELS:,} pixels. Name another file.')
        return container


def unbroken_runs(frames: Iterable[Frame], interval: float) -> Iterator[Iterator[Frame]]:
    """A stream's frames, in runs that end where it has a gap."""
    run, last = 0, 0.0

    def run_of(frame: Frame) -> int:
        nonlocal run, last
        run, last = run + is_gap(frame.seconds - last, interval), frame.seconds
        return run

    return (group for _, group in itertools.groupby(frames, run_of))


@contextmanager
def writing_video(path: Path, interval: float) -> Iterator[Callable[[np.ndarray, float], None]]:
    """A function that adds a BGR picture, at its time in seconds, to an H.264 MP4. An odd side gains a pixel."""
    with av.open(f'file:{path}', 'w', 'mp4') as container:
        rate = Fraction(1 / interval).limit_denominator(1001)
        stream = container.add_stream('h264', rate, options=dict(preset='veryfast'), time_base=TIME_BASE)

        def add(bgr: np.ndarray, seconds: float) -> None:
            even = cv2.copyMakeBorder(bgr, 0, bgr.shape[0] % 2, 0, bgr.shape[1] % 2, cv2.BORDER_REPLICATE)
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = even.shape[:2]
            frame = av.VideoFrame.from_ndarray(even, format='bgr24')  # type: ignore[arg-type]
            frame.pts, frame.time_base = round(seconds / TIME_BASE), TIME_BASE
            container.mux(stream.encode(frame))

        try:
            yield add
        finally:
            container.mux(stream.encode())
