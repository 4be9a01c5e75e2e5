"""What every reader produces, whatever the format of the files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar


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
        return f'{self.file}{"" if self.line is None else f":{self.line}"}: {self.message}'


Record = TypeVar('Record', LabelledImage, ImagePair)


@dataclass
class DataIndex(Generic[Record]):
    """A data folder as read. `splits` holds the usable records under `train`, `val` and `test`, where present."""

    root: Path
    format: str
    splits: dict[str, list[Record]]
    classes: tuple[str, ...] = ()
    split_was_made: bool = False
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
