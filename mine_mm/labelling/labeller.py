"""A model's result as the objects that a labelling tool shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from mine_mm.apis.inferencer import open_model
from mine_mm.data.masks.names import background_among
from mine_mm.data.records import Box
from mine_mm.errors import UserError
from mine_mm.runtime import Detections, Segmentation
from mine_mm.runtime.model import Model
from mine_mm.runtime.named import model_path

from .hub import PREFIX, HubDetector

LEAST_AREA = 25  # pixels, of a region or a hole that is worth an outline


class Found(NamedTuple):
    """A detector's object has a `score`, and a segmentor's region an `outline` (K, xy)."""

    box: Box
    score: float | None = None
    outline: np.ndarray | None = None


class Labeller:
    """Call it on a BGR picture. `classes` picks some of the model's, in that order."""

    def __init__(
        self,
        model: str,
        *,
        classes: Sequence[str] | None = None,
        score_thr: float | None = None,
        image_size: int | None = None,
        device: str | None = None,
    ) -> None:
        if score_thr is not None and not 0 <= score_thr <= 1:
            raise UserError(f'The score threshold is {score_thr}. Make it 0 to 1.')
        self.model: Model
        if model.startswith(PREFIX):
            self.model = HubDetector(model.removeprefix(PREFIX), image_size=image_size, device=device)
        elif model.count('/') == 1 and not model.endswith('.pth') and not model_path(model).exists():
            raise UserError(
                f'{model}: no such file or folder. To download it from huggingface.co, say {PREFIX}{model}.'
            )
        else:
            self.model = open_model(model, image_size=image_size, device=device)
        about = self.model.description
        if about.task == 'enhancement':
            raise UserError(f'{model} is an enhancer, which labels nothing. Name a detector or a segmentor.')
        self.draws_outlines = about.task == 'segmentation'
        known = [
            name for name in about.classes if not (self.draws_outlines and name == background_among(about.classes))
        ]
        if unknown := [name for name in classes or () if name not in known]:
            raise UserError(f'{model} has no class {unknown[0]!r}. Ask only for some of {known}.')
        self.name, self.classes = model, tuple(dict.fromkeys(classes or known))
        self.score_thr = about.threshold if score_thr is None else score_thr

    def __call__(self, bgr: np.ndarray) -> list[Found]:
        result = self.model(bgr, score_thr=self.score_thr)
        if isinstance(result, Detections):
            return [
                Found(Box(label, x1, y1, x2, y2), round(score, 4))
                for label, score, (x1, y1, x2, y2) in result
                if label in self.classes and min(x2 - x1, y2 - y1) >= 1
            ]
        assert isinstance(result, Segmentation)
        return [
            Found(Box(name, *outline.min(0).tolist(), *outline.max(0).tolist()), outline=outline)
            for name in self.classes
            for outline in outlines_of(result.mask == result.classes.index(name))
        ]


def outlines_of(region: np.ndarray) -> Iterator[np.ndarray]:
    """A polygon for each piece of a boolean mask. The formats have no holes, so a slit leads to each and back."""
    # The corners of the pixels, so that an outline runs along their edges and not through their centres.
    corners = cv2.dilate(np.pad(region.astype(np.uint8), (0, 1)), np.ones((2, 2), np.uint8))
    contours, family = cv2.findContours(corners, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = {
        number: ring
        for number, contour in enumerate(contours)
        if cv2.contourArea(contour) >= LEAST_AREA and len(ring := cv2.approxPolyDP(contour, 0.75, True)[:, 0]) > 2
    }
    pieces = {number: ring for number, ring in rings.items() if family[0, number, 3] < 0}
    for number, hole in rings.items():
        if (parent := family[0, number, 3]) in pieces:
            start = np.square(pieces[parent] - hole[0]).sum(1).argmin()
            pieces[parent] = np.concatenate([pieces[parent][: start + 1], hole, hole[:1], pieces[parent][start:]])
    yield from pieces.values()
