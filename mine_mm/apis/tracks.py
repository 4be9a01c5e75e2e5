"""Which pictures a track runs through: one video, one folder's images, or arrays."""

import itertools
from collections.abc import Callable
from pathlib import Path

from mine_mm.data.video.frame_times import interval_at
from mine_mm.runtime import Detections, Result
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

    def __init__(self, threshold: float, score_thr: float | None, fps: float | None) -> None:
        self.score_thr = score_thr
        self._settings = threshold if score_thr is None else score_thr, interval_at(fps) or USUAL_INTERVAL
        self._arrays = _Sequence(*self._settings)
        self.floor = self._arrays.tracker.floor

    def run(self) -> Callable[[Picture, Result], Result]:
        """A function to call on each picture in turn, with its detections down to `floor`."""
        sequence = self._arrays

        def follow(picture: Picture, found: Result) -> Result:
            nonlocal sequence
            folder = picture.source.parent if picture.source and picture.frame is None else None
            if not picture.source:
                sequence = self._arrays
            elif picture.frame == 0 or folder != sequence.folder:
                sequence = _Sequence(*self._settings, folder)
            assert isinstance(found, Detections)
            found = sequence.tracker(found, next(sequence.times) if picture.seconds is None else picture.seconds)
            return found.only(found.scores >= (self.score_thr or 0))

        return follow
