"""Keeping one camera open, and its faults told."""

import threading
import time
from collections.abc import Mapping

from mine_mm.data.records import BadFile
from mine_mm.errors import UserError

from .events import EventLog
from .lanes import HUNG_SECONDS, Lane, SharedModel
from .pictures import PictureCheck
from .rules import NEEDS, Alarm, has_role, rules_for
from .settings import RULES, Camera
from .sources import Frame
from .status import Status

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 3.0
SILENT_SECONDS = 10.0
CHECK_SECONDS = 0.5
BLANK_SECONDS, RECOVERY_SECONDS = 5.0, 1.0
NO_HEAD_CLASS = (
    'The rule no_helmet alarms on a bare head, and no model of this camera has such a class. Use `workers`, exported '
    'anew if need be, or train with a class `head`; or list the other rules under `rules`.'
)


def _lanes(status: Status, models: Mapping[str, SharedModel]) -> list[Lane]:
    """Each rule goes to the first model that can judge it."""
    camera, lanes = status.camera, []
    left = list(camera.rules or RULES)
    for shared in map(models.__getitem__, camera.models):
        about = shared.model.description
        if about.task == 'detection' and (rules := rules_for(camera, about.classes, left)):
            left = [kind for kind in left if kind not in {rule.kind for rule in rules}]
            lanes.append(Lane(shared, rules, status))
        elif not _knows_only_helmets(camera, shared):
            raise UserError(
                f'{shared.name} gives the camera {camera.name} no rule to judge. Name a detector of bare heads, of '
                f'people in zones or of smoke, or say under classes which of {list(about.classes)} those are.'
            )
    for kind in set(left) & {*(camera.rules or ()), *['zone'] * bool(camera.zones)} - {'no_helmet'}:
        raise UserError(f'The rule {kind} of the camera {camera.name} needs a model of {NEEDS[kind]}.')
    if not lanes or 'no_helmet' in set(left) & set(camera.rules or ()):
        raise UserError(f'The camera {camera.name}: {NO_HEAD_CLASS}')
    return lanes


def _knows_only_helmets(camera: Camera, shared: SharedModel) -> bool:
    """Whoever names such a model expects the helmet rule, which it cannot judge."""
    helmets, heads = (has_role(shared.model.description.classes, camera, role).any() for role in ('helmet', 'head'))
    return bool(helmets and not heads)


class Watcher:
    """A file is judged frame by frame, on its own clock and as fast as it can be, and then ends."""

    def __init__(self, camera: Camera, models: Mapping[str, SharedModel], log: EventLog) -> None:
        self.camera, self.is_live = camera, camera.source.kind != 'file'
        self.status = Status(camera, log)
        self.lanes = _lanes(self.status, models)
        judged = {rule.kind for lane in self.lanes for rule in lane.rules}
        self._lacks_heads = (
            not camera.rules
            and 'no_helmet' not in judged
            and any(_knows_only_helmets(camera, models[name]) for name in camera.models)
        )
        self.is_done = False
        self.size: tuple[int, int] | None = None
        self._heard = time.monotonic()
        self._checked: float | None = None
        self._check = PictureCheck(camera)
        self._blank, self._frozen = Alarm(BLANK_SECONDS, RECOVERY_SECONDS), 0.0

    def read(self, stop: threading.Event) -> None:
        if self._lacks_heads:  # no reason to leave the camera's other rules unwatched
            self.status.set('rule_unjudged', True, rule='no_helmet', detail=NO_HEAD_CLASS)
        pause = FIRST_PAUSE
        while not stop.is_set():
            cause = 'The stream ended' if self.is_live else None
            try:
                for frame in self.camera.source.frames():
                    if stop.is_set():
                        return
                    self._take(frame)
                    pause = FIRST_PAUSE
            except BadFile as error:
                cause = str(error)
            except Exception as error:  # only the cause: the rest of FFmpeg's message names the URL
                cause = getattr(error, 'strerror', None) or type(error).__name__
            if cause and not stop.is_set():
                self.status.set('camera_lost', True, detail=f'{self.camera.source.shown}: {cause}')
            if not self.is_live:
                self.is_done = True
                return
            stop.wait(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def supervise(self) -> None:
        """From another thread, for the calls that never return."""
        now = time.monotonic()
        if self.is_live and now - self._heard > SILENT_SECONDS:
            self.status.set(
                'camera_lost', True, detail=f'{self.camera.source.shown}: No frame for {SILENT_SECONDS:g} s'
            )
        for lane in self.lanes:
            if now - (lane.busy_since or now) > HUNG_SECONDS:
                lane.report(f'No result for {HUNG_SECONDS:g} s')

    def _take(self, frame: Frame) -> None:
        self._heard = time.monotonic()
        self.status.seconds = None if self.is_live else frame.seconds
        self.status.set('camera_lost', False)
        if frame.size != self.size:
            self.status.tell('size_changed' if self.size else 'connected', 'notice', size=frame.size)
            self.size = frame.size
        if self._checked is None or frame.seconds - self._checked >= CHECK_SECONDS:
            self._check_picture(frame)
        for lane in self.lanes:
            if lane.offer(frame):
                lane.wanted.set() if self.is_live else lane.look()

    def _check_picture(self, frame: Frame) -> None:
        step = 0 if self._checked is None else min(frame.seconds - self._checked, 4 * CHECK_SECONDS)
        self._checked, image = frame.seconds, frame.image()
        self._blank.update(is_blank := self._check.is_blank(image), step)
        self._frozen = self._frozen + step if self._check.is_repeated(image) and not is_blank else 0
        is_frozen = self._frozen >= self.camera.frozen_seconds
        self.status.is_blind = is_blank or is_frozen
        self.status.set('camera_blank', self._blank.is_on, picture=image)
        self.status.set('camera_frozen', is_frozen, picture=image)
