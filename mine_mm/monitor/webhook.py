"""Posting events from a thread of their own, so that a slow receiver delays no camera."""

import base64
import http.client
import json
import math
import threading
import time
from collections import Counter
from contextlib import closing
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from .addresses import Address
from .events import Event, EventLog
from .rule_settings import ALARMS
from .shelf import Shelf

TIME_OUT = 5.0
PAUSES = (1.0, 2.0, 4.0, 10.0)  # after each failure in a row; the last is repeated
ATTEMPTS = 3
MOST_WAITING = 10_000
LONGEST_ENDING = 60.0
BAD_EVENT = (400, 413, 415, 422)  # the receiver is well, and will never take this event
FAULT = 'webhook_failed'


class Webhook:
    """An event waits on the disk until the receiver has taken it, in this run or a later one with the same host.

    It follows no redirect and uses no proxy. Its own failure is an event in the file, once until it mends.
    """

    def __init__(self, address: Address, log: EventLog) -> None:
        self.address, self.log = address, log
        self._waiting = Shelf(log.folder / 'outbox' / f'to {quote(str(urlsplit(address.url).hostname), safe="")}')
        self._rejections: Counter[str] = Counter()
        self._is_failing = False
        self._deadline: float | None = None
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __call__(self, event: Event) -> None:
        if event['event'] != FAULT:
            if len(self._waiting) >= MOST_WAITING and (waiting := self._waiting.events()):
                self._waiting.remove(min(waiting, key=lambda name: waiting[name]['event'] in ALARMS))  # alarms go last
            self._waiting.put(event['id'], event)
            self._wake.set()

    def finish(self) -> None:
        """Go on for as long as the receiver takes events."""
        self.log.wait()
        self._deadline = time.monotonic() + LONGEST_ENDING
        self._wake.set()
        self._thread.join(LONGEST_ENDING + TIME_OUT)
        if count := len(self._waiting):
            self._tell('notice', f'{count:,} event(s) wait in {self._waiting.folder} for the next start')
        self.log.wait()

    def _tell(self, state: str, trouble: str | None) -> None:
        facts: dict[str, Any] = dict(detail=f'{self.address.shown}: {trouble}') if trouble else {}
        self.log.add(None, FAULT, state, **facts)

    def _run(self) -> None:
        failures = 0
        while True:
            self._wake.clear()
            is_last = self._deadline is not None
            failures = failures + 1 if (trouble := self._deliver()) else 0
            if (failures >= ATTEMPTS) != self._is_failing:
                self._is_failing = not self._is_failing
                self._tell('start' if trouble else 'end', trouble)
            if is_last:
                return
            self._wake.wait(PAUSES[min(failures, len(PAUSES)) - 1] if failures else None)

    def _deliver(self) -> str | None:
        """Post what waits, in order. An event that the receiver fails on holds back only later ones of its kind."""
        trouble, held = None, set()
        for name, event in self._waiting.events().items():
            if (kind := (event['camera'], event['event'], event.get('zone'), event.get('rule'))) in held:
                continue
            if time.monotonic() > (self._deadline or math.inf):
                break
            try:
                status = self._post(event)
            except (OSError, ValueError, http.client.HTTPException) as error:
                return type(error).__name__
            if status in BAD_EVENT:
                self._rejections[name] += 1
            if 200 <= status < 300 or self._rejections[name] >= ATTEMPTS:
                self._waiting.remove(name)
                if self._rejections.pop(name, 0) >= ATTEMPTS:
                    self._tell('notice', f'status {status}, so the event {name} is given up')
            elif status in (*BAD_EVENT, 500):
                trouble = f'status {status}'
                held.add(kind)
            else:
                return f'status {status}'
        return trouble

    def _post(self, event: Event) -> int:
        url, headers = urlsplit(self.address.url), {'Content-Type': 'application/json'}
        if url.username:
            login = unquote(f'{url.username}:{url.password or ""}').encode()
            headers['Authorization'] = f'Basic {base64.b64encode(login).decode()}'
        kind = http.client.HTTPSConnection if url.scheme == 'https' else http.client.HTTPConnection
        path = quote(url._replace(scheme='', netloc='', fragment='').geturl() or '/', safe="%/?&=:;,+@!$'()*")
        with closing(kind(url.netloc.rpartition('@')[2], timeout=TIME_OUT)) as connection:
            connection.request('POST', path, json.dumps(event), headers)
            return connection.getresponse().status
