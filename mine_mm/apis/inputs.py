"""Paths, arrays, folders and videos as one stream of pictures, fused where the model wants that."""

import itertools
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mine_mm.data.frame_times import TIMES_FILE
from mine_mm.data.images import read_image
from mine_mm.data.listing import VIDEO_SUFFIXES, Listing, list_folder
from mine_mm.data.records import BadFile, Problem, no_progress
from mine_mm.data.sequences import FUSION_FILE, Sequences
from mine_mm.data.splits import inspect_images
from mine_mm.data.threads import in_parallel
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import MAX_SPACING, Fusion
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
        elif (path := Path(os.path.expanduser(item))).is_dir():
            listing = list_folder(path)
            for problem in listing.report.problems:
                on_problem(problem)
            for file in listing.files['other image']:
                on_problem(Problem(file, None, 'is of a type that is not read. Save it as JPEG or PNG.'))
            if not (files := listing.images + listing.files['video']):
                on_problem(Problem(path, None, 'holds no images or videos. Name another folder.'))
            yield from files
        else:
            yield path


def pictures_of(items: Iterable[Path | np.ndarray], fusion: Fusion | None, on_problem: OnProblem) -> Iterator[Picture]:
    """For a fusing model, arrays that follow one another are consecutive frames, and so are one folder's images."""

    def kind(item: Path | np.ndarray) -> tuple[str, Path | None]:
        if isinstance(item, np.ndarray):
            return 'arrays', None
        return ('video', item) if is_video(item) else ('images', item.parent)

    for (name, path), group in itertools.groupby(items, kind):
        try:
            if path is None:
                yield from _arrays(group, fusion)  # type: ignore[arg-type]
            elif name == 'video':
                yield from _video(path, fusion)
            else:
                yield from _images(list(group), fusion, on_problem)  # type: ignore[arg-type]
        except BadFile as error:
            on_problem(error.problem)


def _fused(pictures: Iterable[Picture], fusion: Fusion | None, spacing: int = 1) -> Iterator[Picture]:
    """Of an unbroken run. If reading fails midway, the frames before that are still given."""
    if not fusion:
        yield from pictures
        return
    waiting: deque[Picture] = deque()
    failures = []

    def images() -> Iterator[np.ndarray]:
        try:
            for picture in pictures:
                if waiting and picture.image.shape != waiting[-1].image.shape and picture.source:
                    raise BadFile(
                        picture.source, None, 'changes its size, and cannot be fused from there. Cut it in two.'
                    )
                waiting.append(picture)
                yield picture.image
        except BadFile as error:
            failures.append(error)

    for fused in fusion.stream(images(), spacing):
        yield waiting.popleft()._replace(seen=fused)
    if failures:
        raise failures[0]


def _arrays(arrays: Iterator[np.ndarray], fusion: Fusion | None) -> Iterator[Picture]:
    start = list(itertools.islice(arrays, 2 if fusion else 0))
    if len(start) == 1:
        raise UserError('This model fuses consecutive frames, and got one. Give a list of them, or say fused=True.')
    copies = (
        array.copy() if fusion else array for array in itertools.chain(start, arrays)
    )  # a camera reuses its buffer
    return _fused((Picture(array, array) for array in copies), fusion, fusion.spacing if fusion else 1)


def _spacing(fusion: Fusion | None, interval: float | None) -> int:
    if fusion and fusion.seconds and interval and not 0.5 <= fusion.seconds / interval <= MAX_SPACING:
        spacing = min(max(round(min(fusion.seconds, 1) / interval), 1), MAX_SPACING)
        message = (
            f'The model learnt from frames {fusion.seconds:g} s apart, and gets them {spacing * interval:g} s apart.'
        )
        warnings.warn(message, stacklevel=1)
        return spacing
    return fusion.spacing_at(interval) if fusion else 1


def _video(file: Path, fusion: Fusion | None) -> Iterator[Picture]:
    from mine_mm.data.video import Video, unbroken_runs  # PyAV is slow to import, and stills do without it

    video, numbers = Video(file), itertools.count()
    for run in unbroken_runs(video.frames(), video.interval):
        pictures = (Picture(frame.image, frame.image, file, next(numbers), frame.seconds) for frame in run)
        yield from _fused(pictures, fusion, _spacing(fusion, video.interval))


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


def _images(files: Sequence[Path], fusion: Fusion | None, on_problem: OnProblem) -> Iterator[Picture]:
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
    sequences = Sequences(listing, files)
    if sequences.fused:
        if sequences.fused.recipe != fusion.recipe:
            raise BadFile(
                folder, None, f'is fused as {sequences.fused}, and the model takes {fusion}. Name the raw frames.'
            )
        yield from _read(files, on_problem)
        return
    facts = inspect_images(listing.images, listing.report, no_progress)
    sequences.keep_fusable(facts, facts, listing.report, no_progress, 'If they are fused already, say --fused.')
    for problem in listing.report.problems:
        on_problem(problem)
    for run in sequences.runs:
        yield from _fused(_read(run.frames, on_problem), fusion, _spacing(fusion, run.interval))
