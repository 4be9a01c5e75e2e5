"""Keeping one camera open, and its faults told."""

import itertools
import math
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from mine_mm.data.records import BadFile, Problem

from .alarm import Alarm
from .assigning import NO_HEAD_CLASS, NO_RULE, Assignment, assign
from .clock import StreamClock
from .events import EventLog
from .freezing import FreezeCheck
from .lanes import HUNG_SECONDS, Lane, SharedModel
from .logins import Login
from .pictures import exposure, thumbnail
from .recorder import Recorder
from .settings import Camera
from .sources import REFUSALS, Frame
from .status import Status

FIRST_PAUSE, LONGEST_PAUSE = 0.25, 3.0
SILENT_SECONDS = 10.0
CHECK_SECONDS = 0.5
BLANK_SECONDS, RECOVERY_SECONDS = 5.0, 1.0
ENDED = 'The stream ended'


class Watcher:
    """A file is judged frame by frame, on its own clock and as fast as it can be, and then ends."""

    def __init__(
        self, camera: Camera, models: Mapping[str, SharedModel], log: EventLog, login: Login, *, may_draw: bool = False
    ) -> None:
        self.camera, self.login, self.is_live = camera, login, camera.source.kind != 'file'
        self.status = Status(camera, log)
        self.recorder = Recorder(log.evidence, None if self.is_live else Path(camera.source.target))
        self.models = {name: models[name].model.description for name in camera.models}
        self.frame: Frame | None = None
        self._assigned, ids = assign(camera, self.models, may_draw=may_draw), itertools.count(1)
        used = [name for name, rules in self._assigned.rules.items() if rules or may_draw]
        self.lanes = [Lane(models[name], self.status, self.recorder, ids) for name in used]
        self._hand_out_rules()
        self.is_done = False
        self.size: tuple[int, int] | None = None
        self._started = self._heard = time.monotonic()
        self._clock = StreamClock()
        self._checked: float | None = None
        self._key_checked = -math.inf
        self._freezing = FreezeCheck(camera, '')
        self._blank, self._dark = Alarm(BLANK_SECONDS, RECOVERY_SECONDS), Alarm(BLANK_SECONDS, BLANK_SECONDS)

    def change_rules(self, camera: Camera, assigned: Assignment) -> None:
        """From any thread. They hold from the next look."""
        self.camera, self._assigned = camera, assigned
        self._hand_out_rules()
        self._tell_missing_rules()

    def _hand_out_rules(self) -> None:
        for lane in self.lanes:
            lane.set_rules(self.camera, self._assigned.rules[lane.shared.name])

    def _tell_missing_rules(self) -> None:
        if self._assigned.lacks_heads:
            self.status.set('rule_unjudged', True, rule='no_helmet', detail=NO_HEAD_CLASS)
        for lane in self.lanes:
            self.status.set('rule_unjudged', not lane.rules, model=lane.shared.name, detail=NO_RULE)

    def read(self, stop: threading.Event) -> None:
        self._tell_missing_rules()
        name, pause = self.camera.name, FIRST_PAUSE
        while not stop.is_set():
            if not self.login.may_try(name):
                stop.wait(FIRST_PAUSE)
                continue
            cause = ENDED if self.is_live else None
            try:
                for number, frame in enumerate(
                    self.camera.source.frames(self._clock, self.recorder, self._tell_damage)
                ):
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
        self.recorder.deliver()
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
            self.status.set('rule_unjudged', bool(detail), rule=rule.settings.title, detail=detail)

    def _tell_damage(self, problem: Problem) -> None:
        self.status.tell('damaged', 'notice', detail=str(problem))

    def _take(self, frame: Frame) -> None:
        self.frame, self._heard = frame, max(time.monotonic(), frame.due)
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
