"""Keeping one camera open, and its faults told."""

import math
import threading
import time
from collections.abc import Mapping

from mine_mm.data.records import BadFile, Problem
from mine_mm.errors import UserError

from .clock import StreamClock
from .events import EventLog
from .freezing import FreezeCheck
from .lanes import HUNG_SECONDS, Lane, SharedModel
from .logins import Login
from .pictures import exposure, thumbnail
from .rules import NEEDS, Alarm, has_role, rules_for
from .settings import RULES, Camera
from .sources import REFUSALS, Frame
from .status import Status

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 3.0
SILENT_SECONDS = 10.0
CHECK_SECONDS = 0.5
BLANK_SECONDS, RECOVERY_SECONDS = 5.0, 1.0
ENDED = 'The stream ended'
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

    def __init__(self, camera: Camera, models: Mapping[str, SharedModel], log: EventLog, login: Login) -> None:
        self.camera, self.login, self.is_live = camera, login, camera.source.kind != 'file'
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
        self._started = self._heard = time.monotonic()
        self._clock = StreamClock()
        self._checked: float | None = None
        self._key_checked = -math.inf
        self._freezing = FreezeCheck(camera, '')
        self._blank, self._dark = Alarm(BLANK_SECONDS, RECOVERY_SECONDS), Alarm(BLANK_SECONDS, BLANK_SECONDS)

    def read(self, stop: threading.Event) -> None:
        if self._lacks_heads:  # no reason to leave the camera's other rules unwatched
            self.status.set('rule_unjudged', True, rule='no_helmet', detail=NO_HEAD_CLASS)
        name, pause = self.camera.name, FIRST_PAUSE
        while not stop.is_set():
            if not self.login.may_try(name):
                stop.wait(FIRST_PAUSE)
                continue
            cause = ENDED if self.is_live else None
            try:
                for number, frame in enumerate(self.camera.source.frames(self._clock, self._tell_damage)):
                    if stop.is_set():
                        return
                    if not number:
                        self.login.accepted(name)
                    self._take(frame)
                    pause = FIRST_PAUSE
                    cause = ENDED if self.is_live and number else None  # a snapshot's URL is just asked again
            except BadFile as error:
                cause = str(error)
            except REFUSALS as error:
                self.login.refused(name)
                cause = f'{error.strerror}. Check the user and password. It is tried rarely, so as not to lock them out'
            except Exception as error:  # only the cause: the rest of FFmpeg's message names the URL
                cause = getattr(error, 'strerror', None) or type(error).__name__
            finally:
                self.login.left(name)
            if cause and not stop.is_set():
                self.status.set('camera_lost', True, detail=f'{self.camera.source.shown}: {cause}')
            if not self.is_live:
                for lane in filter(lambda lane: lane.judged_at is None, self.lanes):
                    self._set_unjudged(lane, 'The file ended before it could be judged')
                self.is_done = True
                return
            stop.wait(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    def supervise(self) -> None:
        """From another thread, for the calls that never return."""
        now = time.monotonic()
        if self.is_live:
            self._check_judged(now, self._started)
        if self.is_live and now - self._heard > SILENT_SECONDS:
            self.status.set(
                'camera_lost', True, detail=f'{self.camera.source.shown}: No frame for {SILENT_SECONDS:g} s'
            )
        for lane in self.lanes:
            if now - (lane.busy_since or now) > HUNG_SECONDS:
                lane.report(f'No result for {HUNG_SECONDS:g} s')

    def _check_judged(self, now: float, start: float) -> None:
        """Whatever the cause, and whether or not another fault tells it."""
        for lane in self.lanes:
            is_overdue = now - (start if lane.judged_at is None else lane.judged_at) > lane.patience
            self._set_unjudged(lane, f'Not judged for {lane.patience:g} s' if is_overdue else None)

    def _set_unjudged(self, lane: Lane, detail: str | None) -> None:
        detail = f'{detail}: {lane.hindrance}' if detail and lane.hindrance else detail
        for rule in lane.rules:
            self.status.set('rule_unjudged', bool(detail), rule=rule.kind, detail=detail)

    def _tell_damage(self, problem: Problem) -> None:
        self.status.tell('damaged', 'notice', detail=str(problem))

    def _take(self, frame: Frame) -> None:
        self._heard = max(time.monotonic(), frame.due)
        self.status.seconds = None if self.is_live else frame.seconds
        self.status.set('camera_lost', False)
        if frame.size != self.size:
            self.status.tell('size_changed' if self.size else 'connected', 'notice', size=frame.size)
        if (frame.size, frame.codec) != (self.size, self._freezing.codec):
            self.size, self._freezing = frame.size, FreezeCheck(self.camera, frame.codec)
        is_key = frame.is_key and frame.seconds - self._key_checked > CHECK_SECONDS - 1e-3
        if is_key or self._checked is None or frame.seconds - self._checked > CHECK_SECONDS - 1e-3:
            self._key_checked = frame.seconds if is_key else self._key_checked
            self._check_picture(frame, is_key)
        if not self.is_live:
            self._check_judged(frame.seconds, 0)
        for lane in self.lanes:
            if lane.offer(frame):
                lane.wanted.set() if self.is_live else lane.look()

    def _check_picture(self, frame: Frame, is_key: bool) -> None:
        step = 0 if self._checked is None else min(frame.seconds - self._checked, BLANK_SECONDS)
        self._checked, image = frame.seconds, frame.image()
        seen = exposure(image, small := thumbnail(image, self.camera), self.camera)
        self._blank.update(seen == 'blank', step)
        if self._dark.update(seen == 'dark', step):
            self.status.tell('dark' if self._dark.is_on else 'lit', 'notice')
        self._freezing.update(image, small, step, is_key=is_key, is_flat=seen != 'clear')
        self.status.is_blind, self.status.is_dark = seen == 'blank' or self._freezing.is_frozen, seen == 'dark'
        self.status.set('camera_blank', self._blank.is_on, picture=image)
        self.status.set('camera_frozen', self._freezing.is_frozen, picture=image)
