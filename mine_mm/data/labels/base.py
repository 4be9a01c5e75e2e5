"""Labels as their files state them, before they are held against the images."""

import math
import reprlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mine_mm.data.records import BadFile, Box, Problem

MAX_PROBLEMS = 100  # in one image's file

Corners = tuple[float, float, float, float]
Place = int | str
"""Where a box is written: a line number, or words such as `annotation 12` in JSON, whose lines say little."""


@dataclass(slots=True)
class ImageLabels:
    """What one file says about one image. `places` runs beside `boxes`."""

    file: Path
    stated_name: str | None = None
    stated_size: tuple[float, float] | None = None
    normalised: bool = False
    is_blank: bool = False  # an XML or JSON file of no bytes, which a failed export may have left
    split: str | None = None
    boxes: list[Box] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def add(self, place: Place, label: object, corners: Corners, *, crowd: bool = False) -> None:
        self.boxes.append(Box(class_name(label), *corners, crowd))
        self.places.append(place)

    def complain(self, place: Place | None, message: str) -> None:
        if isinstance(place, str):
            self.problems.append(Problem(self.file, None, f'{place}: {message}'))
        else:
            self.problems.append(Problem(self.file, place, message))

    @contextmanager
    def reading(self, place: Place | None = None) -> Iterator[None]:
        """Turn what a file or a box is refused with into a problem, and go on."""
        try:
            yield
        except BadFile as error:
            self.problems.append(error.problem)
        except ValueError as error:
            self.complain(place, str(error))
            if place is not None and len(self.problems) >= MAX_PROBLEMS:
                raise BadFile(self.file, None, f'was not read past its first {MAX_PROBLEMS} problems.') from None


@dataclass
class LabelSet:
    """All labels of one format. `classes` are those it declares; `stated_splits` are images, folders or lists."""

    format: str
    by_image: dict[Path, ImageLabels]
    without_image: list[ImageLabels]
    classes: Sequence[str] = ()
    stated_splits: dict[str, list[Path]] = field(default_factory=dict)

    def __iter__(self) -> Iterator[ImageLabels]:
        yield from self.by_image.values()
        yield from self.without_image


def class_name(value: object) -> str:
    name = sys.intern(str(value).strip()) if isinstance(value, str | int) else ''
    if not name:
        raise ValueError('the class has no name. Give it one.')
    return name


def numbers(values: Any, what: str) -> list[float]:
    """Finite floats from a list of numbers or their spellings."""
    try:
        parsed = [float(value) for value in values] if isinstance(values, list) else []
    except TypeError, ValueError, OverflowError:
        parsed = []
    if not parsed or not math.isfinite(sum(parsed)):
        raise ValueError(f'{what} should be numbers such as 12 or 0.5, not {reprlib.repr(values)}. Correct them.')
    return parsed


def bounds(coordinates: Sequence[float]) -> Corners:
    """The box around x1, y1, x2, y2, ..."""
    if len(coordinates) < 4 or len(coordinates) % 2:
        raise ValueError(f'{len(coordinates)} coordinates do not make an outline. Draw it again.')
    xs, ys = coordinates[::2], coordinates[1::2]
    return min(xs), min(ys), max(xs), max(ys)


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """The size that a label file gives, unless it is absent or 0. The image's own size counts in any case."""
    try:
        size = numbers([width, height], 'the size')
    except ValueError:
        return None
    return (size[0], size[1]) if min(size) > 0 else None
