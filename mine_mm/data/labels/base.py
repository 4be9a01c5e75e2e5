"""Labels as their files state them, before they are held against the images."""

import math
import reprlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mine_mm.data.records import BadFile, Box, Problem

MAX_PROBLEMS = 100  # in one image's file
_SKIP_MARKS = ('difficult', 'ignore', 'iscrowd', 'is_crowd')

Corners = tuple[float, float, float, float]
Place = int | str
"""Where a box is written: a line number, or words such as `annotation 12` in JSON, whose lines say little."""


@dataclass(slots=True)
class ImageLabels:
    """What one file says about one image. `places` runs beside `boxes`, whose positions key `outlines`."""

    file: Path
    stated_name: str | None = None
    stated_size: tuple[float, float] | None = None
    normalised: bool = False
    is_blank: bool = False  # an XML or JSON file of no bytes, which a failed export may have left
    split: str | None = None
    boxes: list[Box] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    outlines: dict[int, Any] | None = None  # as COCO's `segmentation`, where they were asked for

    def add(self, place: Place, label: object, corners: Corners, *, crowd: bool = False, outline: Any = None) -> None:
        self.boxes.append(Box(class_name(label), *corners, crowd))
        if outline:
            self.outlines = self.outlines or {}
            self.outlines[len(self.places)] = outline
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


def turned(corners: Corners, radians: float) -> Corners:
    """The upright box around one that is turned about its centre."""
    x1, y1, x2, y2 = corners
    if not radians or x2 <= x1 or y2 <= y1:
        return corners
    cos, sin = abs(math.cos(radians)), abs(math.sin(radians))
    x, y, half_width, half_height = (x1 + x2) / 2, (y1 + y2) / 2, (x2 - x1) / 2, (y2 - y1) / 2
    across, down = half_width * cos + half_height * sin, half_width * sin + half_height * cos
    return x - across, y - down, x + across, y + down


def with_attributes(corners: Corners, attributes: Mapping[str, Any]) -> Corners:
    """CVAT writes a turned box as it was before the turn, with the degrees among its attributes."""
    return turned(corners, math.radians(*numbers([attributes.get('rotation') or 0], 'the rotation')))


def says_skip(*fields: object) -> bool:
    """Whether one of these dictionaries marks its object as one not to learn or score."""
    values = (each.get(key) for each in fields if isinstance(each, dict) for key in _SKIP_MARKS)
    return any(is_set(value) for value in values if value)


def is_set(flag: object) -> bool:
    return flag == 1 or (isinstance(flag, str) and flag.strip().lower() in ('1', '1.0', 'true', 'yes'))


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """The size that a label file gives, unless it is absent or 0. The image's own size counts in any case."""
    try:
        size = numbers([width, height], 'the size')
    except ValueError:
        return None
    return (size[0], size[1]) if min(size) > 0 else None
