"""The file of events."""

import itertools
import json
import math
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import cv2
import numpy as np

from .background import Background
from .evidence import FOLDER, Evidence

EVENTS_FILE = 'events.jsonl'
MOST_BYTES_WAITING = 256 << 20  # of pictures, behind a slow disk
HUNG_SECONDS = 10.0

Event = dict[str, Any]


class Proof(NamedTuple):
    """What an alarm keeps beside its clean picture. `clip` is offered a name, and gives the one that it will have.

    `window` has a fusing model's frames by their seconds, since such a model learns nothing from a still.
    """

    draw: Callable[[], np.ndarray]
    labels: dict[str, Any]
    clip: Callable[[str], str | None]
    window: Mapping[float, np.ndarray] = {}


def jpeg(picture: np.ndarray, quality: int) -> bytes:
    return cv2.imencode('.jpg', picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors='backslashreplace')


class EventLog:
    """Any thread may add an event, and does not wait. One thread writes each, and then gives it to the `listeners`."""

    def __init__(self, folder: Path, snapshot_megabytes: float) -> None:
        self.folder = folder
        self.evidence = Evidence(folder, snapshot_megabytes)
        self.listeners: list[Callable[[Event], None]] = []
        self.trouble: str | None = None
        self._writer = Background('events')
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._unwritten: list[bytes] = []
        (folder / EVENTS_FILE).open('ab').close()

    def add(
        self,
        camera: str | None,
        event: str,
        state: str,
        *,
        picture: np.ndarray | None = None,
        proof: Proof | None = None,
        **facts: Any,
    ) -> None:
        """`state` is `start`, `end` or `notice`."""
        with self._lock:
            now = datetime.now(UTC)
            line = dict(time=now.isoformat(timespec='milliseconds'), camera=camera, event=event, state=state, **facts)
            line['id'] = uuid.uuid7().hex
            if picture is not None and self.evidence.quota and self._writer.load < MOST_BYTES_WAITING:
                stem = f'{FOLDER}/{now:%Y%m%dT%H%M%S.%f}Z_{next(self._numbers)}_{event}'
                line |= dict(clip=proof.clip(f'{stem}.mp4')) if proof else {}
                load = picture.nbytes * max(len(proof.window) if proof else 0, 1)
                self._writer.do(partial(self._save, line, stem, picture, proof), load)
            self._writer.do(partial(self._write, line), 1)

    @property
    def fault(self) -> str | None:
        """Why events are not being written, and perhaps not told."""
        is_hung = time.monotonic() - (self._writer.busy_since or math.inf) > HUNG_SECONDS
        return f'No answer from the disk for {HUNG_SECONDS:g} s' if is_hung else self.trouble

    def wait(self) -> None:
        """Until the events so far are written and told."""
        self._writer.wait()

    def retry(self) -> None:
        if self._unwritten and not self._writer.load:
            self._writer.do(self._flush, 1)

    def _save(self, line: Event, stem: str, picture: np.ndarray, proof: Proof | None) -> None:
        if proof:
            names = {
                at: f'{stem}_frame_{letter}.jpg' for at, letter in zip(proof.window, ascii_lowercase, strict=False)
            }
            window = [(self.evidence.save(name, jpeg(proof.window[at], 95)), at) for at, name in names.items()]
            self.evidence.save(f'{stem}_clean.json', as_json(proof.labels | (dict(window=window) if window else {})))
            line['clean'] = self.evidence.save(f'{stem}_clean.jpg', jpeg(picture, 95))
        line['snapshot'] = self.evidence.save(f'{stem}.jpg', jpeg(proof.draw() if proof else picture, 85))

    def _write(self, line: Event) -> None:
        self._unwritten.append(as_json(line) + b'\n')
        self._flush()
        if self.trouble:
            print(f'Error: {self.folder / EVENTS_FILE}: {self.trouble}. Events wait in memory.', file=sys.stderr)
        for listener in self.listeners:
            listener(line)

    def _flush(self) -> None:
        """The file is opened each time, so that it can be rotated."""
        try:
            with (self.folder / EVENTS_FILE).open('ab+', buffering=0) as file:
                file.seek(max(file.tell() - 1, 0))
                if file.read(1) not in (b'', b'\n'):  # a power cut or a full disk tore the last line
                    file.write(b'\n')
                while self._unwritten:
                    if file.write(self._unwritten[0]) < len(self._unwritten[0]):
                        raise OSError(0, 'No space left on device')
                    del self._unwritten[0]
                os.fsync(file.fileno())
            self.trouble = None
        except OSError as error:
            self.trouble = error.strerror
