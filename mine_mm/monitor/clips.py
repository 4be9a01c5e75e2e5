"""An MP4 from a stream's packets. H.264 and H.265 are copied as they are, and anything else is encoded as H.264."""

import itertools
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.bitstream import BitStreamFilterContext

from mine_mm.data.video.files import Video, writing_video

BEFORE, AFTER = 5.0, 5.0  # seconds
COPIED = ('h264', 'hevc')
TICK = Fraction(1, 90_000)
START_CODES = (b'\0\0\1', b'\0\0\0\1')
SEEK_AHEAD = 10.0  # seconds; a seek in MPEG-TS does not land on a key frame


class Coding(NamedTuple):
    """What a decoder needs of a stream, once that is closed. A player makes `turns` quarter turns to the left."""

    codec: str
    extradata: bytes
    settings: dict[str, Any]
    turns: int = 0


class Packet(NamedTuple):
    """`seconds` is when it is shown."""

    data: bytes
    seconds: float
    is_key: bool
    coding: Coding


class Packer:
    """Makes one stream's packets outlast it. A copied codec's key frames then carry their parameters."""

    def __init__(self, stream: Any, turns: int = 0) -> None:
        context, codec = stream.codec_context, stream.codec_context.codec.canonical_name
        extradata, self._header, self._filter, settings = bytes(context.extradata or b''), b'', None, {}
        if codec not in COPIED:
            keys = 'width', 'height', 'pix_fmt'
            settings = {key: value for key in keys if (value := getattr(context, key))}
        elif extradata.startswith(START_CODES):
            self._header, extradata = extradata, b''
        elif extradata:
            self._filter, extradata = BitStreamFilterContext(f'{codec}_mp4toannexb', stream), b''
        self.coding = Coding(codec, extradata, settings, turns)

    def __call__(self, packet: Any, seconds: float) -> Packet:
        data = bytes(packet)
        if self._filter:
            (copy := av.Packet(len(data))).update(data)  # the filter empties the packet that it is given
            with suppress(av.FFmpegError):
                data = b''.join(map(bytes, self._filter.filter(copy)))
        return Packet(self._header + data if packet.is_keyframe else data, seconds, packet.is_keyframe, self.coding)


def around(packets: Iterable[Packet], moment: float) -> list[Packet]:
    """From the last key frame that is early enough, or else the first. Another coding starts or ends the clip."""
    kept: list[Packet] = []
    newest = -math.inf
    for packet in packets:
        if packet.seconds > newest >= moment + AFTER:  # B-frames come after the last frame that is shown
            break
        newest = max(newest, packet.seconds)
        if kept and packet.coding != kept[0].coding:
            if packet.seconds > moment:
                break
            kept = []
        if packet.is_key and packet.seconds <= moment - BEFORE:
            kept = []
        if kept or packet.is_key:
            kept.append(packet)
    return kept


def file_packets(file: Path, moment: float) -> Iterator[Packet]:
    """From some time before that moment, on the clock of `Video.decoded`."""
    interval = Video(file).interval
    with av.open(f'file:{file}') as container:
        first = next(container.decode(video=0))
        start, turns = first.time, round(first.rotation / 90)
    with av.open(f'file:{file}') as container:
        pack = Packer(stream := container.streams.video[0], turns)
        if start is not None and (early := moment - BEFORE - SEEK_AHEAD) > 0:
            with suppress(av.FFmpegError):
                container.seek(round((start + early) * av.time_base))
        with suppress(av.FFmpegError):  # the clip ends where the file is damaged
            for number, packet in enumerate(filter(lambda packet: packet.size, container.demux(stream))):
                stamp = packet.dts if packet.pts is None else packet.pts
                if stamp is None or start is None:
                    yield pack(packet, number * interval)
                else:
                    yield pack(packet, float(stamp * packet.time_base) - start)


def _frames(packets: Sequence[Packet]) -> Iterator[av.VideoFrame]:
    coding = packets[0].coding
    decoder: Any = av.CodecContext.create(coding.codec, 'r')
    for key, value in dict(coding.settings, extradata=coding.extradata or None, thread_count=1).items():
        setattr(decoder, key, value)
    for packet in _timed(packets):
        with suppress(av.FFmpegError):
            yield from decoder.decode(packet)
    with suppress(av.FFmpegError):
        yield from decoder.decode(None)


def _timed(packets: Sequence[Packet]) -> Iterator[av.Packet]:
    """Each is decoded no later than it is shown, and after the one before, whatever the camera's own stamps said."""
    shown = np.array([round((packet.seconds - packets[0].seconds) / TICK) for packet in packets])
    order, steps = np.argsort(shown, kind='stable'), np.arange(len(shown))
    shown[order] = rising = np.maximum.accumulate(shown[order] - steps) + steps
    for packet, pts, dts in zip(packets, shown.tolist(), (rising - (rising - shown).max()).tolist(), strict=True):
        (made := av.Packet(len(packet.data))).update(packet.data)
        made.pts, made.dts, made.time_base, made.is_keyframe = pts, dts, TICK, packet.is_key
        yield made


def _copy(packets: Sequence[Packet], first: av.VideoFrame, file: Path) -> None:
    coding = packets[0].coding
    with av.open(f'file:{file}', 'w', 'mp4', container_options=dict(movflags='+faststart')) as container:
        stream: Any = container.add_mux_stream(coding.codec, width=first.width, height=first.height, time_base=TICK)
        for packet in _timed(packets):
            packet.stream = stream
            container.mux(packet)


def _encode(frames: Iterable[av.VideoFrame], size: tuple[int, int], turns: int, interval: float, file: Path) -> None:
    with writing_video(file, interval) as add:
        seconds = -0.01
        for frame in frames:
            seconds = max(float((frame.pts or 0) * TICK), seconds + 0.01)
            add(np.rot90(cv2.resize(frame.to_ndarray(format='bgr24'), size), turns), seconds)


def mp4(packets: Sequence[Packet]) -> bytes:
    """Empty if they hold no picture."""
    if not packets or (first := next(frames := _frames(packets), None)) is None:
        return b''
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, 'clip.mp4')
        if (coding := packets[0].coding).codec in COPIED and not coding.turns:  # a copy would lose the turn
            _copy(packets, first, file)
        else:
            interval = max((packets[-1].seconds - packets[0].seconds) / len(packets), 0.01)
            _encode(itertools.chain([first], frames), (first.width, first.height), coding.turns, interval, file)
        return file.read_bytes()
