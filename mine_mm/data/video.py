"""Video files, frame by frame, in constant memory."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from mine_mm.data.images import MAX_PIXELS
from mine_mm.data.records import BadFile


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
            stream.thread_type = 'AUTO'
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
            if not count:
                raise BadFile(self.path, None, 'has no frame that can be decoded. Copy it again.')

    def _open(self) -> av.container.InputContainer:
        try:  # a playlist saved under a video's name must not reach the network
            container = av.open(f'file:{self.path}', options=dict(protocol_whitelist='file'))
        except av.FFmpegError as error:
            message = f'cannot be read as a video ({error.strerror}). Check the path, and that the file is whole.'
            raise BadFile(self.path, None, message) from None
        streams = container.streams.video
        if not streams or not streams[0].codec_context or streams[0].width * streams[0].height > MAX_PIXELS:
            container.close()
            raise BadFile(self.path, None, f'has no video of up to {MAX_PIXELS:,} pixels. Name another file.')
        return container
