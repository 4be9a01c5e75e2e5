"""What in a camera's tracks or masks is worth an event."""

import dataclasses
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mine_mm.runtime import Segmentation
from mine_mm.runtime.tracking import LONGEST_UNSEEN

from .alarm import Alarm, Stay
from .events import Event
from .rule_settings import DIRECTIONS, RuleSettings, normal
from .scene import Scene, overlaps, share_of
from .settings import Camera

DELAYS = {'smoke': (2.0, 10.0), 'no_helmet': (2.0, 5.0), 'zone': (0.3, 3.0)}  # seconds to start, and to end
CLEARANCE = 0.1  # of its box's size, that a thing must be past a line; one who stands on it is not counted
NONE = np.zeros(0, int)


class Change(NamedTuple):
    """An event's `state`, and the rows of the detections that it is about."""

    state: str
    rows: np.ndarray = NONE
    facts: dict[str, Any] = {}


class Rule:
    """`reading` is what it measured last. Smoke has no identity, so a rule on it takes all its boxes as one."""

    def __init__(self, settings: RuleSettings, *, is_smoke: bool = False) -> None:
        self.settings, self.is_smoke = settings, is_smoke
        self.reading: dict[str, Any] = {}
        self.alarm = Alarm(settings.seconds, settings.end_seconds)

    @property
    def is_on(self) -> bool:
        return self.alarm.is_on

    def resume(self, event: Event) -> None:
        """Go on from the last event of an earlier run."""
        self.alarm.is_on = True

    def find(self, scene: Scene) -> np.ndarray:
        return scene.of(self.settings.classes, self.settings.zone)

    def update(self, scene: Scene, rows: np.ndarray, step: float, is_hidden: bool) -> Iterator[Change]:
        """Take in what `find` gave, `step` seconds after the last look. While `is_hidden`, unseen is not gone."""
        raise NotImplementedError

    def _changes(self, is_so: bool, rows: np.ndarray, step: float) -> Iterator[Change]:
        if self.alarm.update(is_so, step):
            yield Change('start', rows, self.reading) if self.is_on else Change('end', facts=self.reading)


class EachTrack(Rule):
    """Each track has an alarm of its own. The first starts the rule's, each further one is a notice, the last ends it.

    A new track takes over from one that has vanished, since it is most often the same thing, seen again.
    """

    def __init__(self, settings: RuleSettings, *, is_smoke: bool = False) -> None:
        super().__init__(settings, is_smoke=is_smoke)
        self._fresh = (Stay if settings.when == 'stays' else Alarm)(settings.seconds, settings.end_seconds)
        self._alarms: dict[int, tuple[Alarm, np.ndarray]] = {}  # each with its last box

    def resume(self, event: Event) -> None:
        super().resume(event)
        self._alarms[-1] = dataclasses.replace(self._fresh, is_on=True), np.zeros(4)

    def find(self, scene: Scene) -> np.ndarray:
        rows = super().find(scene)
        return rows[(scene.boxes[rows, 2:] - scene.boxes[rows, :2]).prod(1) > self.settings.share]

    def update(self, scene: Scene, rows: np.ndarray, step: float, is_hidden: bool) -> Iterator[Change]:
        ids = np.zeros(len(rows), int) if self.is_smoke else scene.ids[rows]
        self.reading, started = dict(count=len(rows)), []
        for id, box in zip(ids.tolist(), scene.boxes[rows], strict=True):
            self._alarms[id] = self._alarms[id][0] if id in self._alarms else self._taken_over(scene, box), box
        for id, (alarm, _) in list(self._alarms.items()):
            if (id in ids or not is_hidden) and alarm.update(id in ids, step) and alarm.is_on:
                started.append(id)
            if alarm.is_idle:
                del self._alarms[id]
        was_on, self.alarm.is_on = self.is_on, any(alarm.is_on for alarm, _ in self._alarms.values())
        if started:
            yield Change('notice' if was_on else 'start', rows[np.isin(ids, started)])
        elif was_on and not self.is_on:
            yield Change('end')

    def _taken_over(self, scene: Scene, box: np.ndarray) -> Alarm:
        shared = {
            id: overlaps(last[None], box[None]).item()
            for id, (alarm, last) in self._alarms.items()
            if alarm.is_established and id not in scene.ids[scene.is_sure]
        }
        for id in sorted(shared, key=shared.__getitem__, reverse=True):
            if shared[id] or self._alarms[id][0].is_on:
                return self._alarms.pop(id)[0]
        return dataclasses.replace(self._fresh)


class Absence(Rule):
    """Starts after an unbroken absence, since a model misses someone who is there far more often than the reverse."""

    def __init__(self, settings: RuleSettings, *, is_smoke: bool = False) -> None:
        super().__init__(settings, is_smoke=is_smoke)
        self._presence = Alarm(settings.end_seconds, settings.seconds, is_on=True)

    def resume(self, event: Event) -> None:
        super().resume(event)
        self._presence.is_on = False

    def update(self, scene: Scene, rows: np.ndarray, step: float, is_hidden: bool) -> Iterator[Change]:
        self.reading = dict(count=(count := int(scene.is_confirmed[rows].sum())))
        if (count or not is_hidden) and self._presence.update(bool(count), step):
            self.alarm.is_on = not self._presence.is_on
            yield Change('start' if self.is_on else 'end')


class Crowd(Rule):
    def update(self, scene: Scene, rows: np.ndarray, step: float, is_hidden: bool) -> Iterator[Change]:
        self.reading = dict(count=len(rows := rows[scene.is_confirmed[rows]]))
        if (is_over := len(rows) > self.settings.count) or not is_hidden:
            yield from self._changes(is_over, rows, step)


class Share(Rule):
    def measure(self, found: Segmentation, camera: Camera, step: float, is_hidden: bool) -> Iterator[Change]:
        if not is_hidden:
            share, limit = share_of(found, camera, self.settings.classes, self.settings.zone), self.settings.share
            self.reading = dict(share=round(share, 4))
            yield from self._changes(
                share > limit if self.settings.when == 'share_above' else share < limit, NONE, step
            )


@dataclasses.dataclass
class _Passage:
    place: np.ndarray
    side: int = 0  # the one that it was last clearly on
    is_through: bool = False  # whether it last changed sides between the line's ends
    unseen: float = 0


class Crossing(Rule):
    """A track crosses once it is clear of the line on its other side, and was on that side at the look before too."""

    def __init__(self, settings: RuleSettings, *, is_smoke: bool = False) -> None:
        super().__init__(settings, is_smoke=is_smoke)
        self.reading = dict(counts={})
        self._passages: dict[int, _Passage] = {}
        self._line = np.zeros((2, 2))

    def resume(self, event: Event) -> None:
        self.reading = dict(counts=event['counts'])

    def update(self, scene: Scene, rows: np.ndarray, step: float, is_hidden: bool) -> Iterator[Change]:
        if not np.array_equal(line := scene.camera.lines[str(self.settings.line)], self._line):
            self._line, self._passages = line, {}
        for passage in self._passages.values():
            passage.unseen += step
        self._passages = {id: each for id, each in self._passages.items() if each.unseen <= LONGEST_UNSEEN}
        for row in rows:
            place, box = scene.places[row], scene.boxes[row]
            passage = self._passages.setdefault(int(scene.ids[row]), _Passage(place))
            if side := self._moved(passage, place, CLEARANCE * np.sqrt((box[2:] - box[:2]).prod())):
                direction, counts = self._direction(side * normal(line)), self.reading['counts']
                if self.settings.direction in (None, direction):
                    self.reading = dict(counts=counts | {direction: counts.get(direction, 0) + 1})
                    yield Change('notice', np.array([row]), dict(direction=direction, **self.reading))

    def _moved(self, passage: _Passage, place: np.ndarray, clearance: float) -> int:
        """The side to which it has now crossed, or 0."""
        start, along = self._line[0], self._line[1] - self._line[0]
        before, now = (np.array([passage.place, place]) - start) @ normal(self._line)
        is_steady, side, was = (before > 0) == (now > 0), 1 if now > 0 else -1, passage.side
        if not is_steady:
            met = passage.place + (place - passage.place) * before / (before - now)
            passage.is_through = bool(0 <= (met - start) @ along <= along @ along)
        passage.place, passage.unseen = place, 0
        if is_steady and abs(now) > clearance:
            passage.side = side
        return side if was and passage.side != was and passage.is_through else 0

    def _direction(self, heading: np.ndarray) -> str:
        asked = [axis for axis, words in enumerate(DIRECTIONS) if self.settings.direction in words]
        axis = asked[0] if asked else int(np.abs(heading).argmax())
        return DIRECTIONS[axis][int(heading[axis] > 0)]


KINDS: dict[str, type[Rule]] = dict(
    present=EachTrack,
    stays=EachTrack,
    larger=EachTrack,
    absent=Absence,
    more_than=Crowd,
    crosses=Crossing,
    counts=Crossing,
    share_above=Share,
    share_below=Share,
)


def wanted_by(camera: Camera) -> list[RuleSettings]:
    """The built-in rules, then the camera's own. A zone or a line that none of its own names is about people."""

    def present(event: str, role: str, zone: str | None = None) -> RuleSettings:
        start, end = DELAYS[event]
        return RuleSettings(event, 'present', (role,), zone=zone, seconds=start, end_seconds=end)

    rules = [present('smoke', 'smoke'), present('no_helmet', 'head')]
    rules += [present('zone', 'person', zone) for zone in camera.forbidden_zones]
    rules = [rule for rule in rules if camera.rules is None or rule.event in camera.rules]
    lines = [line for line in camera.lines if all(alarm.line != line for alarm in camera.alarms)]
    return [*rules, *(RuleSettings('counts', 'counts', ('person',), line=line) for line in lines), *camera.alarms]
