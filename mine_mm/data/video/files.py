"""Video files, frame by frame, in constant memory."""

import itertools
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from mine_mm.data.images import MAX_PIXELS
from mine_mm.data.records import BadFile, Problem
from mine_mm.data.video.decoding import Decoded, Decoder, TooLarge
from mine_mm.data.video.frame_times import GAP, GapFinder, usual_step

TIME_BASE = Fraction(1, 90_000)
PACKETS_TIMED = 64
MOST_DAMAGED = 0.1  # of the frames
MOST_READ_ERRORS = 100
SLACK_SECONDS = 0.25  # by which a whole file may fall short of the length that it states
COMPACT = {'preset': 'veryfast'}
QUICK = {'preset': 'ultrafast', 'qp': '24', 'x264-params': 'cabac=1:deblock=0,0'}
BT_601 = 6  # OpenCV's matrix, by FFmpeg's number. Unless it is stated, a player takes a large picture's for BT.709


class Frame(NamedTuple):
    """A BGR picture as a player shows it, and its time from the start."""

    image: np.ndarray
    seconds: float


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), stacklevel=1)


class Video:
    """A file's first video. `interval` is the usual time between frames, and `length` their number, if stated."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as container:
            stream = container.streams.video[0]
            self.interval = 1 / float(stream.guessed_rate or stream.average_rate or 25)
            self.length = stream.frames or None
            stamps = []
            with suppress(av.FFmpegError):  # `frames` tells of that
                for packet in itertools.islice(container.demux(stream), PACKETS_TIMED):
                    stamps += [] if packet.pts is None else [float(packet.pts * packet.time_base)]
            if (found := usual_step(stamps)) and not 1 / GAP < found / self.interval < GAP:
                self.interval = found  # a recording of uneven rate may state any

    def frames(self, every: float | None = None) -> Iterator[Frame]:
        """Each frame of `decoded`, or one `every` so many seconds."""
        due = 0.0
        for frame, seconds in self.decoded():
            if seconds >= due - self.interval / 2:
                due = seconds + every if every else 0
                yield Frame(frame.image(), seconds)

    def decoded(self, on_damage: Callable[[Problem], None] = _warn) -> Iterator[tuple[Decoded, float]]:
        """Each frame that can be decoded, with its time from the start.

        After the last, a few damaged frames go to `on_damage`, and a file that is cut off or badly damaged raises.
        """
        with self._open() as container:
            stream = container.streams.video[0]
            reader, decoder = _Reader(container), Decoder(stream)
            start, seconds, count = None, -self.interval, 0
            for count, frame in enumerate(itertools.chain.from_iterable(map(decoder.decode, reader)), 1):  # noqa: B007
                start = frame.time if start is None else start
                stated = None if frame.time is None or start is None else frame.time - start
                seconds = stated if stated is not None and stated > seconds else seconds + self.interval
                try:
                    yield decoder.shown(frame), round(seconds, 6)
                except TooLarge as error:
                    raise BadFile(self.path, None, f'{error.strerror}. Name another file.') from None
            length, damaged = _stated_length(container), decoder.damaged + reader.errors
        if not count:
            raise BadFile(self.path, None, 'has no frame that can be decoded. Copy it again.')
        if reader.end and reader.end < length - SLACK_SECONDS - GAP * max(self.interval, reader.last_step):
            raise BadFile(self.path, None, f'ends after {reader.end:.1f} of its {length:.1f} seconds. Copy it again.')
        if reader.is_torn:
            raise BadFile(self.path, None, f'is cut off after {count:,} frames. Copy it again.')
        if damaged:
            problem = Problem(self.path, None, f'has {damaged:,} damaged frame(s); {count:,} were read. Copy it again.')
            if damaged > max(MOST_DAMAGED * count, 1):
                raise BadFile(*problem)
            on_damage(problem)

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


class _Reader:
    """A file's video packets. `end` is the seconds that any of its streams has reached: sound may outlast video."""

    def __init__(self, container: av.container.InputContainer) -> None:
        self.container = container
        self.end = self.last_step = 0.0
        self.errors = 0
        self.is_torn = False

    def __iter__(self) -> Iterator[Any]:
        video = self.container.streams.video[0]
        for _ in range(MOST_READ_ERRORS):
            try:
                for packet in self.container.demux():
                    self._note(packet)
                    if packet.stream is video:
                        yield packet
                return
            except av.FFmpegError:
                self.errors, self.is_torn = self.errors + 1, True

    def _note(self, packet: Any) -> None:
        if packet.size:
            self.is_torn = packet.is_corrupt
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end = float((stamp + (packet.duration or 0)) * packet.time_base)
            if end > self.end:  # the last frame may be shown for as long as the one before it
                self.end, self.last_step = end, end - self.end if self.end else 0


def _stated_length(container: av.container.InputContainer) -> float:
    """The seconds that a file's header promises, or 0."""
    stream = container.streams.video[0]
    if container.format.name == 'avi':  # FFmpeg scales a short AVI's duration down to what is there
        return float(stream.frames * (stream.time_base or 0))
    is_stated = container.duration_estimation_method == 'stream'
    return (container.duration or 0) / av.time_base if is_stated else 0


def unbroken_runs(frames: Iterable[Frame], interval: float) -> Iterator[Iterator[Frame]]:
    """A stream's frames, in runs that end where it has a gap or changes its size."""
    run, shape, gaps = 0, None, GapFinder(interval)

    def run_of(frame: Frame) -> int:
        nonlocal run, shape
        run, shape = run + (gaps.is_gap_before(frame.seconds) or frame.image.shape != shape), frame.image.shape
        return run

    return (group for _, group in itertools.groupby(frames, run_of))


def until_failure[Item](items: Iterable[Item], failures: list[BadFile]) -> Iterator[Item]:
    """The items, with a `BadFile` put into `failures`, so that those which were read can still be finished."""
    try:
        yield from items
    except BadFile as error:
        failures.append(error)


@contextmanager
def writing_video(path: Path, interval: float, *, quick: bool = False) -> Iterator[Callable[[np.ndarray, float], None]]:
    """A function that adds a BGR picture, at its time in seconds, to an H.264 MP4. An odd side gains a pixel.

    `quick` takes a third of the time, and more space.
    """
    with av.open(f'file:{path}', 'w', 'mp4') as container:
        rate = Fraction(1 / interval).limit_denominator(1001)
        stream = container.add_stream('h264', rate, options=QUICK if quick else COMPACT, time_base=TIME_BASE)
        encoder = stream.codec_context
        encoder.thread_type = 'FRAME'  # which encodes while the caller makes the next picture
        encoder.colorspace = BT_601

        def add(bgr: np.ndarray, seconds: float) -> None:
            if any(odd := [side % 2 for side in bgr.shape[:2]]):
                bgr = cv2.copyMakeBorder(bgr, 0, odd[0], 0, odd[1], cv2.BORDER_REPLICATE)
            if not encoder.is_open:
                encoder.height, encoder.width = bgr.shape[:2]
            planes = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)  # in a fifth of FFmpeg's time
            frame = av.VideoFrame.from_numpy_buffer(planes, format='yuv420p')  # type: ignore[arg-type]
            frame.pts, frame.time_base = round(seconds / TIME_BASE), TIME_BASE
            container.mux(stream.encode(frame))

        try:
            yield add
        finally:
            container.mux(stream.encode())
