"""Which images are frames of one scene, and so must not be on both sides of a split."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import read_image
from mine_mm.data.records import BadFile, Progress
from mine_mm.data.threads import in_parallel

_GRID = 16, 12
_ALIKE = 0.95  # correlation of two thumbnails, wherever the images lie
_ALIKE_NEARBY = 0.8  # of images that are at most `_NEARBY` apart in their folder
_NEARBY = 10
_ROWS_AT_ONCE = 128
_LAST_NUMBER = re.compile(r'(?<!\d)\d+(?=\D*$)')


def in_natural_order(images: Collection[Path]) -> list[Path]:
    """Folder by folder, with `9` before `10`."""
    return sorted(images, key=lambda i: (i.parent.parts, re.sub(r'\d+', lambda run: run[0].zfill(20), i.name), i.name))


def scenes_of(images: Collection[Path], progress: Progress) -> dict[Path, Path]:
    """For each image, in natural order, the first one of its scene. Likeness chains, so a slow pan is one scene."""
    ordered = in_natural_order(images)
    looks = np.zeros((len(ordered), _GRID[0] * _GRID[1]), np.float32)
    for row, look in enumerate(in_parallel(_look, progress(ordered, 'Comparing images'))):
        looks[row] = look
    folders = np.unique([str(image.parent) for image in ordered], return_inverse=True)[1]
    firsts = np.arange(len(ordered), dtype=np.int32)
    for start in range(0, len(ordered), _ROWS_AT_ONCE):
        end = start + _ROWS_AT_ONCE
        for row, likeness in enumerate(looks[start:end] @ looks[:end].T, start):
            linked, nearby = likeness[:row] > _ALIKE, slice(max(row - _NEARBY, 0), row)
            linked[nearby] |= (likeness[nearby] > _ALIKE_NEARBY) & (folders[nearby] == folders[row])
            if linked.any():
                joined = firsts[:row][linked]
                firsts[row] = first = joined.min()
                if joined.max() > first:
                    firsts[np.isin(firsts, joined)] = first
    return {image: ordered[first] for image, first in zip(ordered, _bridged(ordered, firsts.tolist()), strict=True)}


def recordings_of(scenes: Mapping[Path, Path]) -> dict[Path, Hashable]:
    """A key that the frames of one recording share: they differ in a last number, and most are like the one before.

    A series that is over half of the images may be several recordings, and is left to its scenes.
    """
    series = defaultdict(list)
    for image in scenes:
        series[image.parent, _LAST_NUMBER.sub('', image.stem)].append(image)
    keys: dict[Path, Hashable] = dict(scenes)
    for key, frames in series.items():
        steady = sum(scenes[earlier] == scenes[later] for earlier, later in pairwise(frames))
        if len(frames) <= min(2 * steady, len(scenes) / 2):
            keys |= dict.fromkeys(frames, key)
    return keys


def _bridged(ordered: list[Path], firsts: list[int]) -> list[int]:
    """A few numbered frames that interrupt a scene, and occur nowhere else, show something passing through it."""
    lasts = {first: row for row, first in enumerate(firsts)}
    seen_at: dict[int, int] = {}
    for row, first in enumerate(firsts):
        before, seen_at[first] = seen_at.get(first, row), row
        if 1 < row - before <= _NEARBY:
            series = {(image.parent, re.sub(r'\d+', '', image.name)) for image in ordered[before : row + 1]}
            for between in range(before + 1, row) if len(series) == 1 else ():
                if before < firsts[between] and lasts[firsts[between]] < row:
                    firsts[between] = first
    return firsts


def _look(image: Path) -> np.ndarray:
    """A thumbnail of mean 0 and length 1, or zeros, which are like nothing."""
    try:
        grey = cv2.cvtColor(read_image(image, rough=True), cv2.COLOR_BGR2GRAY)
    except BadFile:  # damage that only decoding shows is reported by whoever uses the image
        grey = np.zeros((1, 1), np.uint8)
    cells = cv2.resize(grey.astype(np.float32), _GRID, interpolation=cv2.INTER_AREA).ravel()
    centred = cells - cells.mean()
    return centred / max(float(np.linalg.norm(centred)), 1)
