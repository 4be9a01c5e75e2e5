"""Delivering events from a thread of their own, so that a slow receiver delays no camera."""

import math
import threading
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlsplit

from ..addresses import Address
from ..events import Event, EventLog
from ..rule_settings import ALARMS
from ..shelf import Shelf

TIME_OUT = 5.0
PAUSES = (1.0, 2.0, 4.0, 10.0)  # after each failure in a row; the last is repeated
ATTEMPTS = 3
MOST_WAITING = 10_000
LONGEST_ENDING = 60.0


class Outbox:
    """An event waits on the disk until the receiver has taken it, in this run or a later one with the same host.

    Its own failure is the event `KIND_failed`, once until it mends, which goes to every other receiver.
    """

    kind: str

    def __init__(self, address: Address, log: EventLog, name: str | None = None) -> None:
        self.address, self.log, self.name = address, log, name
        self.is_failing = False
        words = [self.kind] * (self.kind != 'webhook') + [name] * bool(name) + ['to', urlsplit(address.url).hostname]
        folder = ' '.join(quote(str(word), safe='', errors='replace')[:120] for word in words)
        self.waiting = Shelf(log.folder / 'outbox' / folder)
        self._deadline: float | None = None
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wants(self, event: Event) -> bool:
        return (event['event'], event.get('receiver')) != (f'{self.kind}_failed', self.name)

    def deliver(self) -> str | None:
        """Send what waits, and give the trouble, if any."""
        raise NotImplementedError

    def __call__(self, event: Event) -> None:
        if self.wants(event):
            if len(self.waiting) >= MOST_WAITING and (waiting := self.waiting.events()):
                self.waiting.remove(min(waiting, key=lambda name: waiting[name]['event'] in ALARMS))  # alarms go last
            self.waiting.put(event['id'], event)
            self._wake.set()

    def begin_ending(self) -> None:
        self.log.wait()
        self._deadline = self._deadline or time.monotonic() + LONGEST_ENDING
        self._wake.set()

    def finish(self) -> None:
        """Go on for as long as the receiver takes events."""
        self.begin_ending()
        self._thread.join(LONGEST_ENDING + TIME_OUT)
        if count := len(self.waiting):
            self.tell('notice', f'{count:,} event(s) wait in {self.waiting.folder} for the next start')
        self.log.wait()

    def tell(self, state: str, trouble: str | None) -> None:
        facts: dict[str, Any] = dict(detail=f'{self.address.shown}: {trouble}') if trouble else {}
        facts |= dict(receiver=self.name) if self.name else {}
        self.log.add(None, f'{self.kind}_failed', state, **facts)

    @property
    def has_time(self) -> bool:
        return time.monotonic() < (self._deadline or math.inf)

    def in_turn(self) -> Iterator[tuple[str, Event]]:
        return (pair for pair in self.waiting.events().items() if self.has_time)

    def _run(self) -> None:
        failures = 0
        while True:
            self._wake.clear()
            is_last = self._deadline is not None
            failures = failures + 1 if (trouble := self.deliver()) else 0
            if (failures >= ATTEMPTS) != self.is_failing:
                self.is_failing = not self.is_failing
                self.tell('start' if trouble else 'end', trouble)
            if is_last:
                return
            self._wake.wait(PAUSES[min(failures, len(PAUSES)) - 1] if failures else None)
