"""What a model gives for one image, in that image's pixels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mine_mm.imaging.contacts import class_shares, contact_lines


@dataclass(kw_only=True, eq=False)
class Result:
    """`image` is the BGR input; for a fusing model, the real frame. `frame` and `seconds` place it in a video."""

    image: np.ndarray = field(repr=False)
    source: Path | None = None
    frame: int | None = None
    seconds: float | None = None

    def draw(self) -> np.ndarray:
        """A BGR picture for people. Drawing boxes and masks needs Pillow."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        return dict(source=self.source and str(self.source), frame=self.frame)


class Detection(NamedTuple):
    """`box` is x1, y1, x2, y2."""

    label: str
    score: float
    box: list[float]


@dataclass(kw_only=True, eq=False)
class Detections(Result):
    """`boxes` (N, 4), `scores` and `labels`, which index `classes`, best first. Iterating gives each `Detection`."""

    classes: tuple[str, ...]
    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Detection]:
        names = (self.classes[label] for label in self.labels)
        return map(Detection, names, self.scores.tolist(), self.boxes.tolist(), strict=False)

    def draw(self) -> np.ndarray:
        from mine_mm.imaging.draw import draw_boxes

        return draw_boxes(
            self.image, self.boxes, [f'{each.label} {each.score:.2f}' for each in self], self.labels.tolist()
        )

    def to_json(self) -> dict[str, Any]:
        rows = [dict(label=label, score=round(score, 4), box=[round(v, 2) for v in box]) for label, score, box in self]
        return super().to_json() | dict(detections=rows)


@dataclass(kw_only=True, eq=False)
class Segmentation(Result):
    """`mask` is uint8 (H, W), and indexes `classes`. `contact` names the two whose `boundaries` are traced."""

    classes: tuple[str, ...]
    mask: np.ndarray = field(repr=False)
    contact: tuple[str, ...] = ()

    @cached_property
    def shares(self) -> dict[str, float]:
        return class_shares(self.mask, self.classes)

    @cached_property
    def boundaries(self) -> list[np.ndarray]:
        """Polylines (K, xy), longest first."""
        return contact_lines(self.mask, *map(self.classes.index, self.contact)) if self.contact else []

    def draw(self) -> np.ndarray:
        from mine_mm.imaging.draw import draw_mask

        return draw_mask(self.image, self.mask, self.classes, self.boundaries)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | dict(shares=self.shares, boundaries=[line.tolist() for line in self.boundaries])


@dataclass(kw_only=True, eq=False)
class Enhancement(Result):
    """`enhanced` is BGR uint8, of the image's size."""

    enhanced: np.ndarray = field(repr=False)

    def draw(self) -> np.ndarray:
        return self.enhanced
