"""When an alarm starts and ends."""

import dataclasses


@dataclasses.dataclass
class Alarm:
    """Starts once a thing has been seen `start` seconds longer than it was missed, and ends after `end` unseen."""

    start: float
    end: float
    is_on: bool = False
    _evidence: float = 0
    _unseen: float = 0
    _was_seen: bool = False

    def update(self, is_seen: bool, seconds: float) -> bool:
        """Take in a look, `seconds` after the last, and tell whether `is_on` changed. One look starts nothing."""
        was_on, seconds = self.is_on, seconds if self._was_seen or self._evidence or self.is_on else 0
        self._was_seen = is_seen
        self._evidence = max(self._evidence + (seconds if is_seen else -seconds), 0)
        self._unseen = 0 if is_seen else self._unseen + seconds
        self.is_on = self._unseen < self.end if was_on else self._evidence >= self.start - 1e-6
        if self.is_on:
            self._evidence = 0
        return self.is_on != was_on

    @property
    def is_idle(self) -> bool:
        return not (self.is_on or self._evidence or self._was_seen)

    @property
    def is_established(self) -> bool:
        """Whether it is worth carrying on, should its track be lost and another appear."""
        return self.is_on


class Stay(Alarm):
    """Starts `start` seconds after a thing was first seen, unless it was unseen for `end` seconds in between."""

    def update(self, is_seen: bool, seconds: float) -> bool:
        was_on, seconds = self.is_on, 0 if self.is_idle else seconds
        self._was_seen, self._unseen = is_seen, 0 if is_seen else self._unseen + seconds
        is_gone = self._unseen >= self.end
        self._evidence = 0 if is_gone else self._evidence + seconds
        self.is_on = not is_gone and (was_on or (is_seen and self._evidence >= self.start - 1e-6))
        return self.is_on != was_on

    @property
    def is_established(self) -> bool:
        return self.is_on or self._evidence - self._unseen >= 1
