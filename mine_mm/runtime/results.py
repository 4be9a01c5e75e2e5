"""What a model gives for one image, in that image's pixels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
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


class _Row(NamedTuple):
    label: str
    score: float
    box: list[float]


class Detection(_Row):
    """Unpacks to `label`, `score` and `box`, which is x1, y1, x2, y2. `id` is its track's, where it is tracked."""

    id: int | None = None


@dataclass(kw_only=True, eq=False)
class Detections(Result):
    """`boxes` (N, 4), `scores` and `labels`, which index `classes`, best first. Iterating gives each `Detection`.

    `ids` are those of their tracks, where they are tracked.
    """

    classes: tuple[str, ...]
    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
    ids: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Detection]:
        for row, label in enumerate(self.labels):
            detection = Detection(self.classes[label], self.scores[row].item(), self.boxes[row].tolist())
            detection.id = None if self.ids is None else int(self.ids[row])
            yield detection

    def only(self, rows: np.ndarray) -> Detections:
        """Those that the indices or truth values pick."""
        ids = None if self.ids is None else self.ids[rows]
        return replace(self, boxes=self.boxes[rows], scores=self.scores[rows], labels=self.labels[rows], ids=ids)

    def draw(self) -> np.ndarray:
        from mine_mm.imaging.draw import draw_boxes

        texts = [f'{each.label}{f" #{each.id}" if each.id else ""} {each.score:.2f}' for each in self]
        return draw_boxes(self.image, self.boxes, texts, self.labels.tolist())

    def to_json(self) -> dict[str, Any]:
        rows = [dict(label=label, score=round(score, 4), box=[round(v, 2) for v in box]) for label, score, box in self]
        if self.ids is not None:
            rows = [row | dict(id=id) for row, id in zip(rows, self.ids.tolist(), strict=True)]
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
