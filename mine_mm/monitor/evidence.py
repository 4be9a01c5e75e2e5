"""The folder of snapshots and clips, kept under its quota."""

import contextlib
import math
import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .background import Background

FOLDER = 'snapshots'
NAME = re.compile(rf'{FOLDER}/\d{{8}}T\d{{6}}\.\d{{6}}Z_\d+_[a-z_]+\.(jpg|json|mp4)')
RECOUNT_SECONDS = 60.0  # someone else may add and delete files too


class Evidence:
    """Names are paths from `out`, and start with their time. The oldest files make room, and no other is touched."""

    def __init__(self, out: Path, megabytes: float) -> None:
        self.out, self.quota = out, megabytes * 1e6
        self.clips = Background('clips')
        self._sizes: dict[str, int] = {}
        self._total = 0
        self._counted_at = -math.inf
        self._lock = threading.Lock()
        (out / FOLDER).mkdir(parents=True, exist_ok=True)

    def save(self, name: str, data: bytes) -> str | None:
        """Gives the name, or None if the file could not be kept. It appears whole or not at all."""
        if not 0 < len(data) <= self.quota:
            return None
        with self._lock:
            part = self.out / FOLDER / f'.{os.getpid()}.part'
            try:
                self._make_room(len(data))
                part.write_bytes(data)
                part.replace(self.out / name)
            except OSError:
                with contextlib.suppress(OSError):
                    part.unlink()
                return None
            self._sizes[name] = len(data)
            self._total += len(data)
        return name

    def save_later(self, name: str, make: Callable[[], bytes], load: int = 0) -> None:
        self.clips.do(lambda: self.save(name, make()), load)

    def _make_room(self, size: int) -> None:
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            (self.out / FOLDER).mkdir(exist_ok=True)
            names = sorted(filter(NAME.fullmatch, (f'{FOLDER}/{name}' for name in os.listdir(self.out / FOLDER))))
            self._sizes = {name: os.path.getsize(self.out / name) for name in names}
            self._total, self._counted_at = sum(self._sizes.values()), time.monotonic()
        while self._total + size > self.quota:
            (self.out / (oldest := next(iter(self._sizes)))).unlink(missing_ok=True)
            self._total -= self._sizes.pop(oldest)
