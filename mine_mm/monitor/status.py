"""A camera's alarms and faults, each of which starts once and ends once."""

import threading
from datetime import UTC, datetime
from typing import Any

from .events import EventLog
from .rule_settings import ALARMS
from .settings import Camera

KEYS = 'event', 'zone', 'model', 'rule'


class Status:
    """`seconds` is how far a file has been read, and None for a camera. While `is_blind`, no alarm ends."""

    def __init__(self, camera: Camera, log: EventLog) -> None:
        self.camera, self.log = camera, log
        self.seconds: float | None = None
        self.last_alarm = ''
        self.is_blind = self.is_dark = False
        self._active: frozenset[tuple[Any, ...]] = frozenset()
        self._lock = threading.Lock()

    @property
    def active(self) -> list[str]:
        return sorted({event for event, *_ in self._active})

    @property
    def on(self) -> list[dict[str, str]]:
        pairs = (zip(KEYS, key, strict=True) for key in sorted(self._active, key=str))
        return [{name: value for name, value in each if value is not None} for each in pairs]

    def set(self, event: str, is_on: bool, **facts: Any) -> None:
        """Each zone, model and rule has a state of its own."""
        key = event, *map(facts.get, KEYS[1:])
        with self._lock:
            if (key in self._active) != is_on:
                self._active ^= {key}
                if is_on and event in ALARMS:
                    self.last_alarm = f'{facts.get("rule") or event} {datetime.now(UTC):%m-%d %H:%M:%S} UTC'
                self.tell(event, 'start' if is_on else 'end', **facts)

    def tell(self, event: str, state: str, **facts: Any) -> None:
        given: dict[str, Any] = {
            key: value for key, value in dict(facts, seconds=self.seconds).items() if value is not None
        }
        self.log.add(self.camera.name, event, state, **given)
