"""One camera's frames through one model, to alarms."""

import dataclasses
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mine_mm.data.threads import cores
from mine_mm.data.video.frame_times import GapFinder
from mine_mm.imaging.fusion import RollingWindow
from mine_mm.runtime import Detections, Result, Segmentation
from mine_mm.runtime.backends import share_cores
from mine_mm.runtime.model import Model
from mine_mm.runtime.tracking import Tracker

from .events import Proof
from .lighting import Lighting
from .pictures import has_changed, thumbnail
from .proofs import drawn, labels_if_false
from .recorder import Recorder
from .rule_settings import ALARMS, RuleSettings
from .rules import KINDS, Change, Rule, Share
from .scene import Scene, are_called
from .settings import Camera
from .sources import Frame
from .status import Status

FULL_PASS_SECONDS = 1.0
LONGEST_STEP = 2.0  # of the time between two looks, the most that counts as evidence
HUNG_SECONDS = 30.0
UNJUDGED_SECONDS = 20.0  # beyond the time that a window takes to fill
MOST_WAITING = 60
RULE_GONE = 'The rule was changed or removed'


class SharedModel:
    """With a camera for every core, each core judges a frame of its own. That costs less than sharing a frame."""

    def __init__(self, name: str, model: Model, cameras: int) -> None:
        self.name, self.model = name, model
        self.callers = cores() if model.shares_cores and cameras >= cores() else 1
        self.lock = threading.Semaphore(self.callers)


class Lane:
    """`offer` takes frames at the lane's interval, or as they come if that is slower, and `look` judges their windows.

    For a camera they run in different threads. A window is dropped once the next is due, so a slow model builds no
    backlog, and yet all of a burst is judged. `judged_at` is on the monotonic clock, or for a file on its own.
    `latest` is the frame that was judged last, with its result.
    """

    def __init__(self, shared: SharedModel, status: Status, recorder: Recorder, ids: Iterator[int]) -> None:
        self.shared, self.status, self.recorder, self.camera = shared, status, recorder, status.camera
        self.rules: list[Rule] = []
        self.latest: tuple[Frame, Result] | None = None
        about, rate = shared.model.description, status.camera.rate
        self.fusion = about.fusion
        self.window_length = self.fusion.num_frames if self.fusion else 1
        self.interval = (self.fusion.seconds or self.fusion.spacing / rate) if self.fusion else 1 / rate
        self.threshold = (about.threshold or 0) if self.camera.score_thr is None else self.camera.score_thr
        self.wanted = threading.Event()
        self.passes = 0
        self.looks: deque[tuple[float, float]] = deque(maxlen=25)  # when each ended, and its lag
        self.busy_since: float | None = None
        self.judged_at: float | None = None
        self.hindrance: str | None = None
        self.patience = UNJUDGED_SECONDS + self.window_length * self.interval
        self._next = -np.inf
        self._gaps = GapFinder(self.interval)
        self._waiting: deque[tuple[Frame, ...]] = deque(maxlen=MOST_WAITING)
        self._frames: tuple[Frame, ...] = ()
        self._pushed: tuple[Frame, ...] = ()
        self._window: RollingWindow | None = None
        self._lighting = Lighting(self.window_length)
        self._looked_at: float | None = None
        self._last_pass: tuple[float, list[np.ndarray], Result] | None = None
        self._tracker = Tracker(self.threshold, ids)
        self._queueing, self._judging = threading.Lock(), threading.Lock()

    def set_rules(self, camera: Camera, wanted: Sequence[RuleSettings]) -> None:
        """A rule that stays keeps its state, and the alarm of one that goes ends."""
        classes = self.shared.model.description.classes
        is_smoke = are_called(classes, camera, 'smoke')
        with self._judging:
            kept = {rule.settings: rule for rule in self.rules}
            for gone in kept.keys() - set(wanted):
                self.status.set(gone.event, False, **gone.facts, detail=RULE_GONE)
                self.status.set('rule_unjudged', False, rule=gone.title)
            self.camera, self.rules = (
                camera,
                [
                    kept.get(each)
                    or KINDS[each.when](each, is_smoke=is_smoke[are_called(classes, camera, *each.classes)].all())
                    for each in wanted
                ],
            )

    def offer(self, frame: Frame) -> bool:
        """Whether there is now something to look at. A gap or another size starts the window anew."""
        if self._gaps.is_gap_before(frame.seconds) or frame.size != self._frames[-1].size:
            self._frames, self._next = (), frame.seconds
        if frame.seconds < self._next - 1e-3:
            return False
        is_late = frame.seconds - self._next > 0.9 * self.interval
        self._next = (frame.seconds if is_late else self._next) + self.interval
        self._frames = (*self._frames, frame)[-self.window_length :]
        if len(self._frames) == self.window_length:
            with self._queueing:
                self._waiting.append(self._frames)
                self._drop_overtaken()
        return len(self._frames) == self.window_length

    def _drop_overtaken(self) -> None:
        while len(self._waiting) > 1 and self._waiting[1][-1].due <= time.monotonic():
            self._waiting.popleft()

    def run(self, stop: threading.Event) -> None:
        share_cores(self.shared.callers)
        while not stop.is_set():
            if self._waiting or self.wanted.wait(0.2):
                self.look()

    def look(self) -> None:
        """A model's failure is an event, and the next frame tries it again."""
        try:
            with self.shared.lock:
                self.wanted.clear()
                with self._queueing:
                    self._drop_overtaken()
                    if not self._waiting:
                        return
                    frames = self._waiting.popleft()
                self.busy_since = time.monotonic()
                found = self._predict(frames)
            with self._judging:
                self.hindrance = self._judge(found, frames)
            self.looks.append((now := time.monotonic(), now - frames[-1].arrived))
            if not self.hindrance:
                self.judged_at = now if self.status.seconds is None else self.status.seconds
            self.report(None)
        except Exception as error:  # each back end raises types of its own
            self._pushed = ()
            self.report(f'{type(error).__name__}: {error}'[:500])
        finally:
            self.busy_since = None

    def report(self, trouble: str | None) -> None:
        self.status.set('model_failed', bool(trouble), model=self.shared.name, detail=trouble)

    def _predict(self, frames: tuple[Frame, ...]) -> Result:
        """The last pass's result holds while nothing outside its detections has changed, unless it began a track."""
        seconds, image = frames[-1].seconds, frames[len(frames) // 2].image()
        small = [thumbnail(frame.image(), self.camera) for frame in frames[::2]] if self.camera.skip_still else []
        if self._last_pass and small and not self._tracker.new_ids:
            then, before, found = self._last_pass
            is_fresh = seconds - then + self.interval <= FULL_PASS_SECONDS + self.interval / 4
            boxes = found.boxes[found.scores >= self.threshold] if isinstance(found, Detections) else np.zeros((0, 4))
            known = boxes / np.tile(found.image.shape[1::-1], 2)
            changes = (has_changed(*pair, known) for pair in zip(before, small, strict=True))
            if is_fresh and found.image.shape == image.shape and not any(changes):
                return dataclasses.replace(found, image=image)
        result = self.shared.model(self._fused(frames), score_thr=self._tracker.floor)
        result.image, self._last_pass = image, (seconds, small, result)
        self.passes += 1
        return result

    def _fused(self, frames: tuple[Frame, ...]) -> np.ndarray:
        if not self.fusion:
            return frames[0].image()
        if not self._window or not any(frames[0] is frame for frame in self._pushed):
            self._window, self._pushed = RollingWindow(self.fusion), ()
        for frame in frames:
            if not any(frame is earlier for earlier in self._pushed):
                self._window.push(image := self.camera.without_ignored(frame.image()))  # a belt leaves no motion
                self._lighting.push(image)
        self._pushed = frames
        return self._window.fused()

    def _judge(self, found: Result, frames: tuple[Frame, ...]) -> str | None:
        """Gives what could have hidden a cause for alarm, if anything."""
        hindrance = 'the picture is blank or frozen' if self.status.is_blind else None
        frame = frames[len(frames) // 2]
        seconds, longest = frame.seconds, max(LONGEST_STEP, self.interval)
        step = 0 if self._looked_at is None else min(seconds - self._looked_at, longest)
        self._looked_at = seconds
        if isinstance(found, Segmentation):
            self.latest = frame, found
            for share in (rule for rule in self.rules if isinstance(rule, Share)):
                for change in share.measure(found, self.camera, step, self.status.is_blind):
                    self._tell(share, change, found, frames)
            return hindrance
        assert isinstance(found, Detections)
        tracked = self._tracker(found, seconds)
        scene = Scene(tracked, self.camera, self.threshold, self._tracker.new_ids)
        self.latest = frame, tracked.only(scene.is_sure)
        for rule in self.rules:
            rows = rule.find(scene)
            may_be_light = self.fusion and rule.is_smoke and len(rows) and not rule.is_on
            if may_be_light and all(map(self._lighting.explains, scene.boxes[rows])):
                rows, hindrance = rows[:0], 'a moving light may hide smoke'
            is_hidden = self.status.is_blind or (self.status.is_dark and rule.is_smoke)  # smoke may be why
            for change in rule.update(scene, rows, step, is_hidden):
                self._tell(rule, change, tracked, frames)
        return hindrance

    def _tell(self, rule: Rule, change: Change, found: Result, frames: tuple[Frame, ...]) -> None:
        settings, facts = rule.settings, rule.settings.facts | change.facts
        if change.state != 'end':
            shown = found.only(change.rows) if isinstance(found, Detections) else found
            facts['detections'] = shown.to_json().get('detections')
            if settings.event in ALARMS:
                labels = labels_if_false(found, change.rows, settings, self.shared.name, self.threshold)
                clip = partial(self.recorder.order, frames[len(frames) // 2].recorded)
                window = {round(each.seconds - frames[0].seconds, 4): each.image() for each in frames if self.fusion}
                proof = Proof(partial(drawn, shown, settings, self.camera), labels, clip, window)
                facts |= dict(picture=found.image, proof=proof)
        if change.state == 'notice':
            self.status.tell(settings.event, 'notice', **facts)
        else:
            self.status.set(settings.event, change.state == 'start', **facts)
