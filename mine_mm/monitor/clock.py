"""When a camera's frames were taken, which on a stuttering stream or on HLS is not when they arrive."""

from collections import deque

STEPS_COMPARED = 5
CATCH_UP = 2  # a burst is due at this many times the pace at which it was taken
MOST_AHEAD = 5.0  # seconds


class StreamClock:
    """Goes by the stream's time stamps, and by the arrivals where those are missing, start anew or run slow."""

    def __init__(self) -> None:
        self._stamp: float | None = None
        self._arrived: float | None = None
        self._seconds = self._due = 0.0
        self._was_slow: deque[bool] = deque(maxlen=STEPS_COMPARED)

    def reconnect(self) -> None:
        self._stamp = None

    def place(self, stamp: float | None, arrived: float) -> tuple[float, float]:
        """A frame's time, which only rises, and when on the monotonic clock it is due to be judged."""
        step = max(arrived - (arrived if self._arrived is None else self._arrived), 1e-3)
        if stamp is not None and self._stamp is not None and stamp > self._stamp:
            self._was_slow.append(step > 2 * (stamp - self._stamp))
            step = step if sum(self._was_slow) == STEPS_COMPARED else stamp - self._stamp
        self._stamp, self._arrived, self._seconds = stamp, arrived, self._seconds + step
        self._due = min(max(self._due + step / CATCH_UP, arrived), arrived + MOST_AHEAD)
        return self._seconds, self._due
