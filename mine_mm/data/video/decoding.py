"""Packets to the pictures that a player shows, for files and cameras alike."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from mine_mm.data.images import MAX_PIXELS


class TooLarge(ValueError):
    strerror = f'Its frames are over the limit of {MAX_PIXELS:,} pixels'


class Decoded(NamedTuple):
    """`image` gives it in BGR, and converts it when first asked. `size` is that picture's width and height."""

    image: Callable[[], np.ndarray]
    size: tuple[int, int]
    is_key: bool
    codec: str


class Decoder:
    """A packet that cannot be decoded is passed over. `damaged` counts those, and the frames that were patched up."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        stream.codec_context.thread_type = 'SLICE'  # threads over frames hide the last packets' errors
        self.damaged = 0
        self._matrix: np.ndarray | None = None

    def decode(self, packet: Any) -> list[av.VideoFrame]:
        try:
            frames = packet.decode()
        except av.FFmpegError:  # the next key frame mends it
            self.damaged += 1
            return []
        self.damaged += sum(bool(frame.is_corrupt or frame.decode_error_flags) for frame in frames)
        return frames

    def shown(self, frame: av.VideoFrame) -> Decoded:
        """With square pixels, and turned and mirrored as the stream says."""
        if self._matrix is None:
            stated = frame.side_data.get('DISPLAYMATRIX')
            self._matrix = np.frombuffer(bytes(stated), np.int32).reshape(3, 3) if stated else np.eye(3)
        (a, b), (c, d) = self._matrix[:2, :2].tolist()  # (x, y) is shown at (ax + cy, bx + dy)
        is_turned = abs(b) > abs(a)
        across, down = (-1 if each < 0 else 1 for each in ((c, b) if is_turned else (a, d)))
        aspect = self.stream.sample_aspect_ratio or self.stream.codec_context.sample_aspect_ratio or 1
        size = max(round(frame.width * float(aspect)), 1), frame.height
        if max(size[0], frame.width) * frame.height > MAX_PIXELS:
            raise TooLarge

        def bgr() -> np.ndarray:
            image: np.ndarray = frame.to_ndarray(format='bgr24')
            image = image if size[0] == frame.width else cv2.resize(image, size)
            return np.ascontiguousarray((image.swapaxes(0, 1) if is_turned else image)[::down, ::across])

        codec = self.stream.codec_context.codec.canonical_name
        return Decoded(cache(bgr), size[::-1] if is_turned else size, frame.key_frame, codec)
