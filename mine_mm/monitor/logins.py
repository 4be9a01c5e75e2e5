"""When a camera may be tried again. Cameras lock an account after about five wrong passwords in half an hour."""

import threading
import time
from collections import Counter

REFUSAL_PAUSES = (60.0, 600.0, 1800.0)
TURN_SECONDS = 5.0


def _pause(refusals: int) -> float:
    return REFUSAL_PAUSES[min(refusals, len(REFUSAL_PAUSES)) - 1]


class Login:
    """One user and password at one host, which the channels of a recorder share.

    While none of its cameras is connected they try it in turn, and once two were refused all of them pause.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connected: set[str] = set()
        self._refusals: Counter[str] = Counter()
        self._own_pause_ends: dict[str, float] = {}
        self._pause_ends = 0.0
        self._turn: tuple[str, float] | None = None  # whose it is, and when it runs out

    def may_try(self, camera: str) -> bool:
        """If so, the turn is that camera's until it is `accepted` or has `left`."""
        with self._lock:
            now = time.monotonic()
            if now < self._own_pause_ends.get(camera, 0):
                return False
            if not self._connected:
                if now < max(self._pause_ends, self._turn[1] if self._turn else 0):
                    return False
                self._turn = camera, now + TURN_SECONDS
            return True

    def accepted(self, camera: str) -> None:
        with self._lock:
            self._connected.add(camera)
            self._pause_ends, self._turn = 0, None
            del self._refusals[camera]

    def refused(self, camera: str) -> None:
        with self._lock:
            now = time.monotonic()
            self._refusals[camera] += 1
            self._own_pause_ends[camera] = now + _pause(self._refusals[camera])
            if not self._connected and len(self._refusals) > 1:
                self._pause_ends = now + _pause(self._refusals.total() - 1)

    def left(self, camera: str) -> None:
        with self._lock:
            self._connected.discard(camera)
            if self._turn and self._turn[0] == camera:
                self._turn = None
