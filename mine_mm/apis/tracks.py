"""Which pictures a track runs through: one video, one folder's images, or arrays."""

import itertools
from collections.abc import Callable
from pathlib import Path

from mine_mm.data.video.frame_times import interval_at
from mine_mm.runtime import Detections, Result
from mine_mm.runtime.model import Model
from mine_mm.runtime.tracking import Tracker

from .inputs import Picture

USUAL_INTERVAL = 0.1  # seconds, for pictures without times or a rate


class _Sequence:
    def __init__(self, threshold: float, interval: float, folder: Path | None = None) -> None:
        self.tracker, self.times, self.folder = Tracker(threshold), itertools.count(0, interval), folder


class Tracks:
    """Arrays are one sequence over all runs, since a camera's loop hands them in one by one.

    A weak detection that continues a track is given too, unless it is under a `score_thr` that the user set.
    """

    def __init__(self, model: Model, score_thr: float | None, fps: float | None) -> None:
        self.model, self.score_thr = model, score_thr
        threshold = (model.description.threshold or 0) if score_thr is None else score_thr
        self._settings = threshold, interval_at(fps) or USUAL_INTERVAL
        self._arrays = _Sequence(*self._settings)

    def run(self) -> Callable[[Picture], Result]:
        """A function to call on each picture in turn."""
        sequence = self._arrays

        def predict(picture: Picture) -> Result:
            nonlocal sequence
            folder = picture.source.parent if picture.source and picture.frame is None else None
            if not picture.source:
                sequence = self._arrays
            elif picture.frame == 0 or folder != sequence.folder:
                sequence = _Sequence(*self._settings, folder)
            found = self.model(picture.seen, score_thr=sequence.tracker.floor)
            assert isinstance(found, Detections)
            found = sequence.tracker(found, next(sequence.times) if picture.seconds is None else picture.seconds)
            return found.only(found.scores >= (self.score_thr or 0))

        return predict
