"""Cameras and files as streams of frames, through PyAV."""

import dataclasses
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import av
import numpy as np

from mine_mm.data.records import Problem
from mine_mm.data.video.decoding import Decoder
from mine_mm.data.video.files import Video
from mine_mm.errors import UserError
from mine_mm.paths import user_path

from .addresses import Address, with_variables
from .clock import StreamClock
from .opening import TIME_OUT, open_url
from .recorder import Recorder

SCHEMES = ('rtsp', 'rtsps', 'http', 'https')
DRIVER = {'linux': 'v4l2', 'win32': 'dshow', 'darwin': 'avfoundation'}.get(sys.platform)
REFUSALS = (av.HTTPUnauthorizedError, av.HTTPForbiddenError)
WAITED = 0.005  # a read that took this long found the socket empty
MOST_BACKLOG = 0.7


class Frame(NamedTuple):
    """A `Decoded` with the time at which it was taken. A camera's `arrived` and is `due` on the monotonic clock.

    `recorded` is its time on the recorder's clock.
    """

    image: Callable[[], np.ndarray]
    size: tuple[int, int]
    is_key: bool
    codec: str
    seconds: float
    recorded: float
    arrived: float = 0
    due: float = 0


@dataclasses.dataclass(frozen=True)
class Source:
    """`kind` is `network`, `device` or `file`. `shown` holds no password."""

    kind: str
    target: str = dataclasses.field(repr=False)
    shown: str

    @classmethod
    def parse(cls, text: str, folder: Path) -> Source:
        if '://' in (plain := with_variables(text).strip()):
            address = Address.parse(text, SCHEMES)
            return cls('network', address.url, address.shown)
        if plain.isdecimal() or plain.startswith(('/dev/v', 'video=')):
            device = f'/dev/video{plain}' if plain.isdecimal() and DRIVER == 'v4l2' else plain
            return cls('device', device, device)
        if not (path := folder / user_path(plain)).is_file():
            name = 'A source' if set(plain) & set('@?=') else path  # a URL without its scheme, perhaps
            raise UserError(
                f'{name} is not a file. Name a video, a device, or a URL that starts with rtsp:// or http://.'
            )
        return cls('file', str(path), str(path))

    @property
    def name(self) -> str:
        return str(urlsplit(self.shown).hostname) if self.kind == 'network' else Path(self.shown).stem

    @property
    def account(self) -> str | None:
        """The same for sources that log in alike at one host. It holds the password."""
        return urlsplit(self.target).netloc if self.kind == 'network' and urlsplit(self.target).username else None

    def frames(self, clock: StreamClock, recorder: Recorder, on_damage: Callable[[Problem], None]) -> Iterator[Frame]:
        """A file's frames, or a camera's until it is lost. Never show FFmpeg's errors whole: they name the URL."""
        if self.kind == 'file':
            for decoded, seconds in Video(Path(self.target)).decoded(on_damage):
                yield Frame(*decoded, seconds, seconds)
            return
        is_device = self.kind == 'device'
        with av.open(self.target, format=DRIVER, timeout=TIME_OUT) if is_device else open_url(self.target) as container:
            if not container.streams.video:
                raise ConnectionError(0, 'The stream has no video')
            decoder = Decoder(container.streams.video[0])
            is_stamped = not container.format.flags & av.format.Flags.no_timestamps.value  # or FFmpeg makes them up
            clock.reconnect()
            for packet, arrived in fresh_packets(recorder.tap(decoder.stream, container.demux(video=0), is_stamped)):
                for frame in decoder.decode(packet):
                    seconds, due = clock.place(frame.time if is_stamped else None, arrived)
                    yield Frame(*decoder.shown(frame), seconds, recorder.seconds, arrived, due)


def fresh_packets(packets: Iterator[Any], clock: Callable[[], float] = time.monotonic) -> Iterator[tuple[Any, float]]:
    """Each packet with the time at which it arrived. When those pile up unread, they are dropped to a key frame.

    A packet that we waited for is new, and the stream's own time stamps tell how old the others are.
    """
    offset, asked, is_behind = np.inf, clock(), False
    for packet in packets:
        arrived = now = clock()
        if packet.dts is not None:
            stamp = float(packet.dts * packet.time_base)
            offset = now - stamp if now - asked > WAITED else min(offset, now - stamp)
            arrived = offset + stamp
        is_behind = now - arrived > MOST_BACKLOG or (is_behind and not packet.is_keyframe)
        if not is_behind:
            yield packet, arrived
        asked = clock()
