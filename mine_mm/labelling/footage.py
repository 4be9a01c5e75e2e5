"""Going through videos and images once, and keeping the picked frames on disk."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mine_mm.apis.inputs import OnProblem, Picture, is_video, pictures_of
from mine_mm.data.images import is_plain, read_image, write_image
from mine_mm.data.records import BadFile
from mine_mm.data.video.files import Video
from mine_mm.imaging.fusion import Fusion

from .picking import Picker, sketch


class Pick(NamedTuple):
    """`image` is the file for the labelling tool, and `seen` the one for the model. `seconds` is None for a still."""

    source: Path
    seconds: float | None
    image: Path
    seen: Path

    @property
    def stem(self) -> str:
        stem = self.source.stem.lstrip('.')[:60] or 'frame'
        return stem if self.seconds is None else f'{stem}_{round(self.seconds * 1000):09d}'


def pictures_in(files: Sequence[Path], every: float, fusion: Fusion | None, on_problem: OnProblem) -> Iterator[Picture]:
    """Each still, and a video's frames `every` so many seconds. A fusing model needs the frames between, too."""
    for videos, group in itertools.groupby(files, is_video):
        if not videos:
            yield from pictures_of(group, fusion, on_problem)
            continue
        for file in group:
            if fusion:
                pictures = pictures_of([file], fusion, on_problem)
                periods = itertools.groupby(pictures, lambda picture: math.floor((picture.seconds or 0) / every))
                yield from (next(period) for _, period in periods)
                continue
            try:
                for frame in Video(file).frames(every):
                    yield Picture(frame.image, frame.image, file, None, frame.seconds)
            except BadFile as error:
                on_problem(error.problem)


def pick_frames(pictures: Iterator[Picture], picker: Picker[Pick], spool: Path, tick: Callable[[], None]) -> int:
    """Offer each picture, and give their number. `spool` holds the files of the picks that have no fit one already."""
    count = 0
    for count, picture in enumerate(pictures, 1):
        source = picture.source
        assert source
        if is_video(source):
            pick = Pick(source, picture.seconds or 0, spool / f'{count}.jpg', spool / f'{count}.jpg')
        else:
            file = source if is_plain(source) else spool / f'{count}.png'
            pick = Pick(source, None, file, file)
        if picture.seen is not picture.image:
            pick = pick._replace(seen=spool / f'{count}-fused.png')
        dropped = picker.offer(pick, source if is_video(source) else source.parent, sketch(picture.image))
        if dropped is not pick:
            for file, pixels in {pick.image: picture.image, pick.seen: picture.seen}.items():
                if file != source:
                    write_image(file, pixels)
            for file in {dropped.image, dropped.seen} - {dropped.source} if dropped else ():
                file.unlink()
        tick()
    return count


def sketches_of(images: Sequence[Path], on_problem: OnProblem) -> Iterator[np.ndarray]:
    for image in images:
        try:
            yield sketch(read_image(image))
        except BadFile as error:
            on_problem(error.problem)
