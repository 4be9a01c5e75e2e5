"""Writing folders of frames: a video cut for labelling, and fused frames."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mine_mm.data.images import inspect_images, read_image, write_image
from mine_mm.data.listing import existing, list_folder
from mine_mm.data.output_folders import new_folder
from mine_mm.data.records import BadFile, Progress, list_problems
from mine_mm.data.threads import in_parallel
from mine_mm.data.video.files import Frame, Video, unbroken_runs, until_failure
from mine_mm.data.video.frame_times import Run, interval_at, writing_times
from mine_mm.data.video.sequences import FUSION_FILE, Sequences, write_fusion_file
from mine_mm.errors import UserError
from mine_mm.imaging.entropy import entropy, histogram, moving_pixels
from mine_mm.imaging.fusion import Fusion, RollingWindow

Tick = Callable[[int | None], None]
"""Called after each frame, with the number of frames in all where that is known."""


def _frame_name(video: Video, number: int, suffix: str) -> str:
    return f'{video.path.stem.lstrip(".=+-@ ")}_{number:07d}{suffix}'  # neither hidden, nor a spreadsheet's formula


def cut_video(path: Path, out: Path, *, every: float | None, suffix: str, tick: Tick) -> int:
    """Write a video's frames and their times, and give their number."""
    video = Video(existing(path))
    total = video.length and -(-video.length // max(round((every or 0) / video.interval), 1))
    with new_folder(out, video.path), writing_times(out) as times:

        def named() -> Iterator[tuple[Path, np.ndarray]]:
            for number, (image, seconds) in enumerate(video.frames(every)):
                times.writerow([name := _frame_name(video, number, suffix), seconds])
                yield out / name, image

        return _write_all(named(), tick, total)


def _write_all(pictures: Iterable[tuple[Path, np.ndarray]], tick: Tick, total: int | None) -> int:
    count = 0
    for _ in in_parallel(lambda named: write_image(*named), pictures):
        count += 1
        tick(total)
    return count


class EntropyTally:
    """The mean entropy, over frames, of the moving and the still region before and after fusion."""

    def __init__(self) -> None:
        self.frames = 0
        self._totals = {region: np.zeros(4) for region in ('moving', 'still')}  # frames, share, before, after

    def add(self, window: RollingWindow, fused: np.ndarray) -> None:
        self.frames += 1
        moving = moving_pixels(window.frames)
        for region, mask in (('moving', moving), ('still', ~moving)):
            before, after = (histogram(image, mask) for image in (window.middle, fused))
            if before.any():
                self._totals[region] += 1, before.sum() / mask.size, entropy(before), entropy(after)

    def means(self) -> dict[str, tuple[float, float, float]]:
        """For each region that occurs: its share of the pixels, and its bits before and after."""
        return {
            region: (share / self.frames, before / count, after / count)
            for region, (count, share, before, after) in self._totals.items()
            if count
        }


def fuse_into(
    source: Path, out: Path, fusion: Fusion, *, progress: Progress, tick: Tick, fps: float | None = None
) -> EntropyTally:
    """Write a PNG for each frame of a video, or of the folders under `source`, with the settings and the times.

    `fps` is the rate of frames that have no times.
    """
    source, tally = existing(source), EntropyTally()
    failures: list[BadFile] = []

    def fused(frames: Iterable[tuple[np.ndarray, float]], interval: float | None) -> Iterator[np.ndarray]:
        for window in fusion.windows(frames, fusion.step_at(interval)):
            tally.add(window, picture := window.fused())
            yield picture

    def of_folders(sequences: Sequences) -> Iterator[tuple[Path, np.ndarray]]:
        for runs, files in _planned_files(sequences.runs, source, out):
            _record(files[runs[0].frames[0]].parent, fusion, runs[0].interval)
            for run in runs:
                names = (files[frame] for frame in run.frames)
                timed = zip(map(read_image, run.frames), run.times, strict=True)
                yield from zip(names, fused(timed, run.interval), strict=True)

    def of_video(video: Video, times: Any) -> Iterator[tuple[Path, np.ndarray]]:
        def timed() -> Iterator[Frame]:
            for number, frame in enumerate(until_failure(video.frames(), failures)):
                times.writerow([_frame_name(video, number, '.png'), frame.seconds])
                yield frame

        for frames in unbroken_runs(timed(), video.interval):
            for picture in fused(frames, video.interval):
                yield out / _frame_name(video, tally.frames - 1, '.png'), picture

    with new_folder(out, source):
        if source.is_dir():
            (sequences := _read_folder(source, interval_at(fps), progress)).check_timed(fusion)
            _write_all(of_folders(sequences), tick, len(sequences.places))
        else:
            _record(out, fusion, (video := Video(source)).interval)
            with writing_times(out) as times:
                _write_all(of_video(video, times), tick, video.length)
    if failures:
        raise failures[0]
    return tally


def _record(out: Path, fusion: Fusion, interval: float | None) -> None:
    """First of all, so that the frames of an interrupted run are not taken for raw ones."""
    if interval:
        spacing = fusion.spacing_at(interval)
        fusion = dataclasses.replace(fusion, spacing=spacing, seconds=round(spacing * interval, 6))
    out.mkdir(parents=True, exist_ok=True)
    write_fusion_file(out, fusion)


def _read_folder(source: Path, interval: float | None, progress: Progress) -> Sequences:
    listing = list_folder(source)
    if not listing.images:
        raise UserError(f'{source} has no JPEG, PNG, BMP, TIFF or WebP images. Name a video, or a folder of frames.')
    sequences = Sequences(listing, listing.images, interval)
    if sequences.fused:
        raise UserError(f'{source} is fused already, as its {FUSION_FILE} says. Name the frames it was made from.')
    facts = inspect_images(listing.images, listing.report, progress)
    sequences.keep_fusable(facts, facts, listing.report, progress)
    if problems := listing.report.problems:
        raise UserError(list_problems(source, problems))
    return sequences


def _planned_files(runs: Sequence[Run], source: Path, out: Path) -> Iterator[tuple[list[Run], dict[Path, Path]]]:
    """For each folder, its runs and the file of each frame. A frame keeps its stem, unless those sort out of order."""
    by_folder = defaultdict(list)
    for run in runs:
        by_folder[run.frames[0].parent].append(run)
    for folder, own in by_folder.items():
        own.sort(key=lambda run: run.sequence)
        frames = [frame for run in own for frame in run.frames]
        names = [f'{frame.stem}.png' for frame in frames]
        if names != sorted(set(names)):
            names = [f'{number:07d}_{name}' for number, name in enumerate(names)]
        target = out / folder.relative_to(source)
        target.mkdir(parents=True, exist_ok=True)
        if seconds := [each for run in own for each in run.seconds or ()]:
            with writing_times(target) as times:
                times.writerows(zip(map('./{}'.format, names), seconds, strict=True))  # never a formula
        yield own, {frame: target / name for frame, name in zip(frames, names, strict=True)}
