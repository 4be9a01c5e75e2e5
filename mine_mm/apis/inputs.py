"""Paths, arrays, folders and videos as one stream of pictures, fused where the model wants that."""

import dataclasses
import itertools
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mine_mm.data.images import inspect_images, read_image
from mine_mm.data.listing import VIDEO_SUFFIXES, Listing, list_folder
from mine_mm.data.records import BadFile, Problem, no_progress
from mine_mm.data.threads import in_parallel
from mine_mm.data.video.frame_times import NO_TIMES, TIMES_FILE, interval_at
from mine_mm.data.video.sequences import FUSION_FILE, Sequences
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import MAX_SPACING, Fusion
from mine_mm.paths import user_path
from mine_mm.runtime.model import check_picture

Input = str | os.PathLike | np.ndarray
OnProblem = Callable[[Problem], None]


class Picture(NamedTuple):
    """`image` is for people, and `seen` for the model."""

    image: np.ndarray
    seen: np.ndarray
    source: Path | None = None
    frame: int | None = None
    seconds: float | None = None


def is_video(file: Path) -> bool:
    return file.suffix.lower() in VIDEO_SUFFIXES


def expand(inputs: Iterable[Input], on_problem: OnProblem) -> Iterator[Path | np.ndarray]:
    """The arrays and files, with each folder's images and videos in its place."""
    for item in inputs:
        if not isinstance(item, str | os.PathLike):
            yield check_picture(item)
        elif (path := user_path(item)).is_dir():
            listing = list_folder(path)
            for problem in listing.report.problems:
                on_problem(problem)
            for file in listing.files['other image']:
                on_problem(Problem(file, None, 'is of a type that is not read. Save it as JPEG or PNG.'))
            if not (files := listing.images + listing.files['video']):
                on_problem(Problem(path, None, 'holds no images or videos. Name another folder.'))
            yield from files
        elif os.path.lexists(path):
            yield path
        else:
            on_problem(Problem(path, None, 'no such file or folder. Check the path.'))


def pictures_of(
    items: Iterable[Path | np.ndarray], fusion: Fusion | None, on_problem: OnProblem, fps: float | None = None
) -> Iterator[Picture]:
    """For a fusing model, arrays that follow one another are consecutive frames, and so are one folder's images.

    `fps` is the rate of those, where they have no times.
    """
    interval = interval_at(fps)

    def kind(item: Path | np.ndarray) -> tuple[str, Path | None]:
        if isinstance(item, np.ndarray):
            return 'arrays', None
        return ('video', item) if is_video(item) else ('images', item.parent)

    for (name, path), group in itertools.groupby(items, kind):
        try:
            if path is None:
                yield from _arrays(group, fusion, interval)  # type: ignore[arg-type]
            elif name == 'video':
                yield from _video(path, fusion, on_problem)
            else:
                yield from _images(list(group), fusion, interval, on_problem)  # type: ignore[arg-type]
        except BadFile as error:
            on_problem(error.problem)


def _fused(
    timed: Iterable[tuple[Picture, float]], fusion: Fusion, step: float, on_problem: OnProblem | None = None
) -> Iterator[Picture]:
    """Of an unbroken run of pictures, each with its time."""
    waiting: deque[Picture] = deque()

    def images() -> Iterator[tuple[np.ndarray, float]]:
        for picture, time in timed:
            waiting.append(picture)
            yield picture.image, time

    for number, window in enumerate(fusion.windows(images(), step)):
        picture = waiting.popleft()
        if on_problem and picture.source and not number and not waiting:
            which = 'has no frame near it' if picture.frame is None else f'has no frame near frame {picture.frame}'
            on_problem(Problem(picture.source, None, f'{which}, so no motion shows there. Give consecutive frames.'))
        yield picture._replace(seen=window.fused())


def _arrays(arrays: Iterator[np.ndarray], fusion: Fusion | None, interval: float | None) -> Iterator[Picture]:
    if not fusion:
        return (Picture(array, array) for array in arrays)
    if len(start := list(map(np.copy, itertools.islice(arrays, 2)))) == 1:
        raise UserError('This model fuses consecutive frames, and got one. Give a list of them, or say fused=True.')
    if fusion.seconds and not interval:
        raise UserError('Arrays: ' + NO_TIMES.format(seconds=fusion.seconds, rate='Inferencer(model, fps=25)'))
    copies = itertools.chain(start, map(np.copy, arrays))  # a camera reuses its buffer
    timed = ((Picture(array, array), number * (interval or 1)) for number, array in enumerate(copies))
    return _fused(timed, fusion, _step(fusion, interval))


def _step(fusion: Fusion, interval: float | None) -> float:
    if not (fusion.seconds and interval) or 0.5 <= fusion.seconds / interval <= MAX_SPACING:
        return fusion.step_at(interval)
    step = dataclasses.replace(fusion, seconds=min(fusion.seconds, 1, MAX_SPACING * interval)).step_at(interval)
    message = f'The model learnt from frames {fusion.seconds:g} s apart, and gets them {max(step, interval):g} s apart.'
    warnings.warn(message, stacklevel=1)
    return step


def _video(file: Path, fusion: Fusion | None, on_problem: OnProblem) -> Iterator[Picture]:
    from mine_mm.data.video.files import (  # PyAV is slow to import, and stills do without
        Video,
        unbroken_runs,
        until_failure,
    )

    video, numbers = Video(file), itertools.count()
    failures: list[BadFile] = []
    for run in unbroken_runs(until_failure(video.frames(), failures), video.interval):
        pictures = (Picture(frame.image, frame.image, file, next(numbers), frame.seconds) for frame in run)
        if fusion:
            timed = ((picture, picture.seconds or 0) for picture in pictures)
            yield from _fused(timed, fusion, _step(fusion, video.interval), on_problem)
        else:
            yield from pictures
    if failures:
        raise failures[0]


def _read(files: Iterable[Path], on_problem: OnProblem) -> Iterator[Picture]:
    def read(file: Path) -> Picture | Problem:
        try:
            image = read_image(file)
        except BadFile as error:
            return error.problem
        return Picture(image, image, file)

    for outcome in in_parallel(read, files):
        if isinstance(outcome, Picture):
            yield outcome
        else:
            on_problem(outcome)


def _images(
    files: Sequence[Path], fusion: Fusion | None, interval: float | None, on_problem: OnProblem
) -> Iterator[Picture]:
    if not fusion:
        yield from _read(files, on_problem)
        return
    folder = files[0].parent
    listing = Listing(folder)
    beside = {
        kind: [folder / name]
        for kind, name in (('csv', TIMES_FILE), ('json', FUSION_FILE))
        if (folder / name).is_file()
    }
    listing.files.update(beside, image=list(dict.fromkeys(files)))
    sequences = Sequences(listing, files, interval)
    if sequences.fused:
        is_too_close = 2 * (sequences.fused.seconds or np.inf) < min(fusion.seconds or 0, 1)
        if sequences.fused.recipe != fusion.recipe or is_too_close:
            raise BadFile(
                folder, None, f'is fused as {sequences.fused}, and the model takes {fusion}. Name the raw frames.'
            )
        yield from _read(files, on_problem)
        return
    facts = inspect_images(listing.images, listing.report, no_progress)
    sequences.keep_fusable(facts, facts, listing.report, no_progress, 'If they are fused already, say --fused.')
    for problem in listing.report.problems:
        on_problem(problem)
    sequences.check_timed(fusion)
    for run in sequences.runs:
        times = dict(zip(run.frames, run.times, strict=True))
        timed = ((picture, times[picture.source]) for picture in _read(run.frames, on_problem) if picture.source)
        yield from _fused(timed, fusion, _step(fusion, run.interval), on_problem)
