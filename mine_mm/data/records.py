"""What every reader produces, whatever the format of the files."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mine_mm.errors import UserError

MOST_PROBLEMS_SHOWN = 200


def printable(text: object) -> str:
    """Text that any UTF-8 stream accepts, though it holds a file name in another encoding."""
    return str(text).encode(errors='backslashreplace').decode()


class Box(NamedTuple):
    """An object, in pixels of the upright image. A `crowd` box is neither learnt nor scored."""

    label: str
    x1: float
    y1: float
    x2: float
    y2: float
    crowd: bool = False


class LabelledImage(NamedTuple):
    """An image with its boxes. The size is that of the upright, decoded image."""

    image: Path
    width: int
    height: int
    boxes: tuple[Box, ...]


class Outline(NamedTuple):
    """An object's pixels in COCO's run-length form. For one that has only a box, they are the box's."""

    label: str
    counts: bytes
    is_box: bool


class MaskedImage(NamedTuple):
    """An image with its mask, which the index's `legend` reads: an image, a LabelMe file, or the file of `outlines`.

    `colours` replace the legend's, for a mask that has a list of names of its own.
    """

    image: Path
    width: int
    height: int
    mask: Path
    outlines: tuple[Outline, ...] | None = None
    colours: dict[int, str | None] | None = None


class ImagePair(NamedTuple):
    """A degraded image and, where there is one, its clean reference."""

    image: Path
    reference: Path | None


class Problem(NamedTuple):
    """Something broken or ambiguous. The message gives the cause and the fix."""

    file: Path
    line: int | None
    message: str

    def __str__(self) -> str:
        return printable(f'{self.file}{"" if self.line is None else f":{self.line}"}: {self.message}')


def list_problems(root: str | Path, problems: Sequence[Problem]) -> str:
    lines = [f'{root} has {len(problems)} problem(s):', *map(str, problems[:MOST_PROBLEMS_SHOWN])]
    if len(problems) > MOST_PROBLEMS_SHOWN:
        lines.append(f'... and {len(problems) - MOST_PROBLEMS_SHOWN} more, which `mine-mm check` lists.')
    return '\n  '.join(lines)


class BadFile(UserError):
    """A problem with one file. A reader collects these; anywhere else it ends the program as any `UserError`."""

    def __init__(self, file: Path, line: int | None, message: str) -> None:
        super().__init__(file, line, message)

    @property
    def problem(self) -> Problem:
        return Problem(*self.args)

    def __str__(self) -> str:
        return str(self.problem)


@dataclass
class Report:
    """What reading has to tell the user: see the fields of the same names in `DataIndex`."""

    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    overlaps: list[Problem] = field(default_factory=list)

    def note(self, subjects: Collection[object], sentence: str) -> None:
        """Add `sentence`, followed by how many files it is true of and one of them, unless there are none."""
        if subjects:
            first = printable(min(map(str, subjects)))
            self.notes.append(f'{sentence}: {first}{f" and {len(subjects) - 1:,} more" if len(subjects) > 1 else ""}.')


Progress = Callable[[Any, str], Iterable[Any]]
"""Wraps a sequence and its description, as `rich.progress.track` does."""


def no_progress(items: Iterable[Any], description: str) -> Iterable[Any]:
    return items
