"""Posting events from a thread of their own, so that a slow receiver delays no camera."""

import base64
import http.client
import json
import queue
import threading
import time
from contextlib import closing, suppress
from urllib.parse import quote, unquote, urlsplit

from .addresses import Address
from .events import Event, EventLog

TIME_OUT = 5.0
PAUSES = (0.0, 1.0, 4.0)  # before each attempt
MOST_WAITING = 1000
FAULT = 'webhook_failed'


class Webhook:
    """It follows no redirect and uses no proxy. Its own failure is an event in the file, once until it mends."""

    def __init__(self, address: Address, log: EventLog) -> None:
        self.address, self.log = address, log
        self._waiting: queue.Queue[Event] = queue.Queue(MOST_WAITING)
        self._is_failing = False
        threading.Thread(target=self._run, daemon=True).start()

    def __call__(self, event: Event) -> None:
        if event['event'] != FAULT:
            if self._waiting.full():  # the newest matter most, and the file has them all
                with suppress(queue.Empty):
                    self._waiting.get_nowait()
                    self._waiting.task_done()
            self._waiting.put_nowait(event)

    def finish(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._waiting.unfinished_tasks and time.monotonic() < deadline:
            time.sleep(0.02)

    def _run(self) -> None:
        while True:
            event = self._waiting.get()
            for pause in PAUSES:
                time.sleep(pause)
                if not (trouble := self._post(event)):
                    break
            if bool(trouble) != self._is_failing:
                self._is_failing = bool(trouble)
                facts = dict(detail=f'{self.address.shown}: {trouble}') if trouble else {}
                self.log.add(None, FAULT, 'start' if trouble else 'end', **facts)  # type: ignore[arg-type]
            self._waiting.task_done()

    def _post(self, event: Event) -> str | None:
        url, headers = urlsplit(self.address.url), {'Content-Type': 'application/json'}
        if url.username:
            login = unquote(f'{url.username}:{url.password or ""}').encode()
            headers['Authorization'] = f'Basic {base64.b64encode(login).decode()}'
        kind = http.client.HTTPSConnection if url.scheme == 'https' else http.client.HTTPConnection
        path = quote(url._replace(scheme='', netloc='', fragment='').geturl() or '/', safe="%/?&=:;,+@!$'()*")
        try:
            with closing(kind(url.netloc.rpartition('@')[2], timeout=TIME_OUT)) as connection:
                connection.request('POST', path, json.dumps(event), headers)
                status = connection.getresponse().status
        except (OSError, ValueError, http.client.HTTPException) as error:
            return type(error).__name__
        return None if 200 <= status < 300 else f'status {status}'
