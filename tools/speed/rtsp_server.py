"""MediaMTX on loopback, with PyAV publishing to it: cameras for the tests and the benchmark of `mine-mm watch`."""

import itertools
import json
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

RATE = 25


def find_server() -> str | None:
    return shutil.which('mediamtx') or shutil.which('mediamtx', path=Path(__file__).parents[2] / '.venv-rtsp/bin')


def write_footage(file: Path, frames: Iterable[np.ndarray], rate: int = RATE) -> Path:
    """As a camera encodes: H.264 with no B-frames, and a key frame each second."""
    with av.open(str(file), 'w') as container:
        stream = container.add_stream('h264', rate, options=dict(preset='veryfast', g=str(rate), bf='0'))
        for image in frames:
            if not stream.codec_context.is_open:
                stream.codec_context.height, stream.codec_context.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format='bgr24')))
        container.mux(stream.encode())
    return file


class Server:
    """Anyone may publish, and reading takes the user `viewer` with `password`.

    With `tls`, the files of a key and its certificate, it also serves `rtsps` at `tls_address`.
    """

    def __init__(self, folder: Path, password: str, tls: tuple[Path, Path] | None = None, rate: int = RATE) -> None:
        self.rate = rate
        with socket.create_server(('127.0.0.1', 0)) as first, socket.create_server(('127.0.0.1', 0)) as second:
            self.address, self.tls_address = (f'127.0.0.1:{probe.getsockname()[1]}' for probe in (first, second))
        users = [
            dict(user='any', permissions=[dict(action='publish')]),
            {'user': 'viewer', 'pass': password, 'permissions': [dict(action='read')]},
        ]
        settings = dict(logLevel='error', rtspAddress=self.address, rtspTransports=['tcp'], authInternalUsers=users)
        if tls:
            key, certificate = map(str, tls)
            settings |= dict(rtspEncryption='optional', rtspsAddress=self.tls_address)
            settings |= dict(rtspServerKey=key, rtspServerCert=certificate)
        others = dict.fromkeys(['rtmp', 'hls', 'webrtc', 'srt'], False)
        self.file = folder / 'mediamtx.yml'
        self.file.write_text(json.dumps(settings | others | dict(paths=dict(all_others={}))), encoding='utf-8')
        self.footage: dict[str, Path] = {}
        self._closed = threading.Event()
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen([str(find_server()), self.file], cwd=self.file.parent)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self._closed.set()
        self.kill()

    def publish(self, name: str, file: Path) -> None:
        """Play the file round and round under that name, in place of any other."""
        is_new = name not in self.footage
        self.footage[name] = file
        if is_new:
            threading.Thread(target=self._keep_publishing, args=[name], daemon=True).start()

    def _keep_publishing(self, name: str) -> None:
        while not self._closed.wait(0.2):
            with suppress(av.FFmpegError):
                self._play(name, self.footage[name])

    def _play(self, name: str, file: Path) -> None:
        url, options = f'rtsp://{self.address}/{name}', dict(rtsp_transport='tcp')
        with av.open(str(file)) as source, av.open(url, 'w', 'rtsp', options=options) as sink:
            stream = sink.add_stream_from_template(source.streams.video[0])
            packets = [(bytes(packet), packet.is_keyframe) for packet in source.demux(video=0) if packet.size]
            start = time.monotonic()
            for number, (data, is_key) in enumerate(itertools.cycle(packets)):
                if self._closed.wait(start + number / self.rate - time.monotonic()) or self.footage[name] != file:
                    return
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, self.rate), is_key
                packet.pts = packet.dts = number
                sink.mux(packet)
