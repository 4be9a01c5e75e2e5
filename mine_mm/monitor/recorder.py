"""A camera's last seconds, held in memory so that an alarm's clip can start before it."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from .clips import AFTER, BEFORE, Packer, Packet, around, file_packets, mp4
from .clock import StreamClock
from .evidence import Evidence

HELD_SECONDS = 15.0  # the clip's start, and the burst in which its alarm's frame may have come
MOST_BYTES_HELD, MOST_BYTES_WAITING = 64 << 20, 256 << 20
SHARED_SECONDS = 1.0  # alarms this close together share a clip
PATIENCE = 10.0  # seconds, for a camera that falls silent before the clip's end
MOST_REORDERED = 1.0  # seconds by which a B-frame is shown before an earlier packet


class _Order(NamedTuple):
    name: str
    moment: float
    deadline: float


class Recorder:
    """`seconds` is the newest packet's time. A `file` is not held, since it can be read again."""

    def __init__(self, evidence: Evidence, file: Path | None = None) -> None:
        self.evidence, self.file = evidence, file
        self.seconds = 0.0
        self._clock = StreamClock()
        self._groups: deque[list[Packet]] = deque()  # each starts with a key frame
        self._bytes = 0
        self._orders: list[_Order] = []
        self._last: _Order | None = None
        self._lock = threading.Lock()

    def tap(self, stream: Any, packets: Iterable[Any], is_stamped: bool) -> Iterator[Any]:
        """Pass one connection's packets on."""
        pack, newest, has_key = Packer(stream), None, False
        self._clock.reconnect()
        for packet in packets:
            if packet.size and (has_key := has_key or packet.is_keyframe):
                stamp = float(packet.pts * packet.time_base) if is_stamped and packet.pts is not None else None
                early = 0 if stamp is None or newest is None else newest - stamp
                if not 0 < early < MOST_REORDERED:
                    self.seconds, newest, early = self._clock.place(stamp, time.monotonic())[0], stamp, 0
                self._hold(pack(packet, self.seconds - early))
            yield packet

    def _hold(self, packet: Packet) -> None:
        with self._lock:
            if packet.is_key:
                self._groups.append([])
            if self._groups:
                self._groups[-1].append(packet)
                self._bytes += len(packet.data)
            needed = min([self.seconds - HELD_SECONDS, *(order.moment - BEFORE for order in self._orders)])
            while self._bytes > MOST_BYTES_HELD or (len(self._groups) > 1 and self._groups[1][0].seconds <= needed):
                self._bytes -= sum(len(each.data) for each in self._groups.popleft())

    def order(self, moment: float, name: str) -> str | None:
        """Ask for a clip around that moment. Gives the name that it will have, or None if too many wait."""
        with self._lock:
            if self._last and abs(moment - self._last.moment) < SHARED_SECONDS:
                return self._last.name
            if self.evidence.clips.load > MOST_BYTES_WAITING:
                return None
            self._last = _Order(name, moment, time.monotonic() + AFTER + PATIENCE)
            if file := self.file:
                self.evidence.save_later(name, lambda: mp4(around(file_packets(file, moment), moment)))
            else:
                self._orders.append(self._last)
        return name

    def deliver(self, *, is_last: bool = False) -> None:
        """Have those clips written whose end has come."""
        with self._lock:
            for order in list(self._orders):
                if is_last or self.seconds > order.moment + AFTER + MOST_REORDERED or time.monotonic() > order.deadline:
                    self._orders.remove(order)
                    packets = around((packet for group in self._groups for packet in group), order.moment)
                    self.evidence.save_later(order.name, partial(mp4, packets), sum(len(p.data) for p in packets))
