"""Events that outlast the process."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path

from .events import Event


class Shelf:
    """Events by name, each mirrored in a file of its own. Where the disk refuses one, it is still held in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._events: dict[str, Event] = {}
        for file in sorted(folder.glob('*.event')):
            with suppress(OSError, ValueError):
                self._events[file.stem] = json.loads(file.read_bytes())

    def __len__(self) -> int:
        return len(self._events)

    def events(self) -> dict[str, Event]:
        """Those of earlier runs in the order of their names, then the others as they were put."""
        with self._lock:
            return dict(self._events)

    def put(self, name: str, event: Event) -> None:
        with self._lock, suppress(OSError):
            self._events[name] = event
            self.folder.mkdir(parents=True, exist_ok=True)
            with (part := self.folder / f'{name}.part').open('w', encoding='utf-8') as file:
                json.dump(event, file)
                file.flush()
                os.fsync(file.fileno())
            part.replace(part.with_suffix('.event'))

    def remove(self, name: str) -> None:
        with self._lock, suppress(OSError):
            self._events.pop(name, None)
            (self.folder / f'{name}.event').unlink()
