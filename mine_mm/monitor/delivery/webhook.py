"""Each event as a JSON POST."""

from collections import Counter

from ..addresses import Address
from ..events import EventLog
from .outbox import ATTEMPTS, Outbox
from .posting import FAILURES, posting

BAD_EVENT = (400, 413, 415, 422)  # the receiver is well, and will never take this event


class Webhook(Outbox):
    kind = 'webhook'

    def __init__(self, address: Address, log: EventLog) -> None:
        self._rejections: Counter[str] = Counter()
        super().__init__(address, log)

    def deliver(self) -> str | None:
        """In order. An event that the receiver fails on holds back only later ones of its kind."""
        trouble, held = None, set()
        for name, event in self.in_turn():
            if (kind := (event['camera'], event['event'], event.get('zone'), event.get('rule'))) in held:
                continue
            try:
                with posting(self.address.url, event) as answer:
                    status = answer.status
            except FAILURES as error:
                return type(error).__name__
            if status in BAD_EVENT:
                self._rejections[name] += 1
            if 200 <= status < 300 or self._rejections[name] >= ATTEMPTS:
                self.waiting.remove(name)
                if self._rejections.pop(name, 0) >= ATTEMPTS:
                    self.tell('notice', f'status {status}, so the event {name} is given up')
            elif status in (*BAD_EVENT, 500):
                trouble = f'status {status}'
                held.add(kind)
            else:
                return f'status {status}'
        return trouble
