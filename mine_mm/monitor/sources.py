"""Cameras and files as streams of frames, through PyAV."""

import dataclasses
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import av
import numpy as np

from mine_mm.data.images import MAX_PIXELS
from mine_mm.data.video import Video
from mine_mm.errors import UserError

from .addresses import Address, with_variables

SCHEMES = ('rtsp', 'rtsps', 'http', 'https')
DRIVER = {'linux': 'v4l2', 'win32': 'dshow', 'darwin': 'avfoundation'}.get(sys.platform)
NETWORK_OPTIONS = dict(
    rtsp_transport='tcp',  # UDP would listen on ports, and lose parts of pictures
    allowed_media_types='video',
    protocol_whitelist='rtsp,rtsps,http,https,tcp,tls,crypto',
    analyzeduration='500000',
    fpsprobesize='0',
)
TIME_OUT = 4.0  # seconds, to connect and for each packet
WAITED = 0.005  # a read that took this long found the socket empty
MOST_BACKLOG = 0.7


class Frame(NamedTuple):
    """`seconds` is on the monotonic clock, or for a file from its start. `image` converts it when first asked."""

    image: Callable[[], np.ndarray]
    size: tuple[int, int]
    seconds: float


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
        if not (path := folder / Path(plain).expanduser()).is_file():
            name = 'A source' if set(plain) & set('@?=') else path  # a URL without its scheme, perhaps
            raise UserError(
                f'{name} is not a file. Name a video, a device, or a URL that starts with rtsp:// or http://.'
            )
        return cls('file', str(path), str(path))

    @property
    def name(self) -> str:
        return str(urlsplit(self.shown).hostname) if self.kind == 'network' else Path(self.shown).stem

    def frames(self) -> Iterator[Frame]:
        """A file's frames, or a camera's until it is lost. Never show FFmpeg's errors whole: they name the URL."""
        if self.kind == 'file':
            for frame in Video(Path(self.target)).frames():
                yield Frame(frame.image.view, frame.image.shape[1::-1], frame.seconds)
            return
        settings: dict[str, Any] = dict(format=DRIVER) if self.kind == 'device' else dict(options=NETWORK_OPTIONS)
        with av.open(self.target, timeout=TIME_OUT, **settings) as container:
            if not container.streams.video:
                raise ConnectionError(0, 'The stream has no video')
            yield from _decoded(fresh_packets(container.demux(video=0)))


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


def _decoded(packets: Iterator[tuple[Any, float]]) -> Iterator[Frame]:
    for packet, arrived in packets:
        try:
            pictures = packet.decode()
        except av.InvalidDataError:  # the next key frame mends it
            continue
        for picture in pictures:
            if picture.width * picture.height > MAX_PIXELS:
                raise ConnectionError(0, f'Its frames are over the limit of {MAX_PIXELS:,} pixels')
            image = cache(lambda picture=picture: picture.to_ndarray(format='bgr24'))
            yield Frame(image, (picture.width, picture.height), arrived)
