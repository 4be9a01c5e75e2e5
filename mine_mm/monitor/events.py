"""The file of events, and their snapshots."""

import contextlib
import itertools
import json
import os
import re
import sys
import threading
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np

EVENTS_FILE = 'events.jsonl'
_SNAPSHOT = re.compile(r'\d{8}T\d{6}\.\d{6}Z_\d+_[a-z_]+\.jpg')

Event = dict[str, Any]


class EventLog:
    """Any thread may add an event. It is on the disk before the `listeners` get it, and those must not wait."""

    def __init__(self, folder: Path, snapshot_megabytes: float) -> None:
        self.folder = folder
        self.quota = snapshot_megabytes * 1e6
        self.listeners: list[Callable[[Event], None]] = []
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._unwritten: list[bytes] = []
        (folder / 'snapshots').mkdir(parents=True, exist_ok=True)
        (folder / EVENTS_FILE).open('ab').close()

    def add(
        self, camera: str | None, event: str, state: str, *, picture: np.ndarray | None = None, **facts: Any
    ) -> None:
        """`state` is `start`, `end` or `notice`."""
        jpeg = None if picture is None else cv2.imencode('.jpg', picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
        with self._lock:
            now = datetime.now(UTC)
            line = dict(time=now.isoformat(timespec='milliseconds'), camera=camera, event=event, state=state, **facts)
            line['id'] = uuid.uuid7().hex
            if jpeg:
                line['snapshot'] = self._save(f'{now:%Y%m%dT%H%M%S.%f}Z_{next(self._numbers)}_{event}.jpg', jpeg)
            self._unwritten.append(json.dumps(line, ensure_ascii=False).encode(errors='backslashreplace') + b'\n')
            if trouble := self._flush():
                print(f'Error: {self.folder / EVENTS_FILE}: {trouble}. Events wait in memory.', file=sys.stderr)
            for listener in self.listeners:
                listener(line)

    def retry(self) -> None:
        with self._lock:
            if self._unwritten:
                self._flush()

    def _flush(self) -> str | None:
        """The file is opened each time, so that it can be rotated."""
        try:
            with (self.folder / EVENTS_FILE).open('ab+', buffering=0) as file:
                file.seek(max(file.tell() - 1, 0))
                if file.read(1) not in (b'', b'\n'):  # a power cut or a full disk tore the last line
                    file.write(b'\n')
                while self._unwritten:
                    if file.write(self._unwritten[0]) < len(self._unwritten[0]):
                        return 'No space left on device'
                    del self._unwritten[0]
                os.fsync(file.fileno())
        except OSError as error:
            return error.strerror
        return None

    def _save(self, name: str, jpeg: bytes) -> str | None:
        """The oldest snapshots make room. No other file is touched."""
        folder, room = self.folder / 'snapshots', self.quota - len(jpeg)
        if room < 0:
            return None
        try:
            for old in sorted(filter(_SNAPSHOT.fullmatch, os.listdir(folder)), reverse=True):
                if (room := room - os.path.getsize(folder / old)) < 0:
                    (folder / old).unlink()
            (folder / name).write_bytes(jpeg)
        except OSError:
            with contextlib.suppress(OSError):
                (folder / name).unlink()
            return None
        return f'snapshots/{name}'
