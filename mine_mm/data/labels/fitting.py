"""Holding labels against their image: to its pixels, inside its edges, or refused."""

from pathlib import Path

from mine_mm.data.images import ImageFacts
from mine_mm.data.labels.base import ImageLabels
from mine_mm.data.records import Box, Report

_SLACK = 2  # pixels by which tools overshoot an edge
_SAME_SHAPE = 0.01  # by which resizing may change the ratio of the sides


class BoxFitter:
    """Fits the boxes of the wanted classes, image by image, and then says what it had to change."""

    def __init__(self, classes: tuple[str, ...]) -> None:
        self._classes = frozenset(classes)
        self._wrong_size: list[Path] = []
        self._clipped: list[Path] = []
        self._crowds: list[Path] = []
        self._repeats: list[Path] = []

    def fit(self, labels: ImageLabels, image: Path, facts: ImageFacts) -> tuple[Box, ...]:
        """The boxes in pixels. What does not fit is added to the problems of `labels`."""
        width, height = float(facts.width), float(facts.height)
        size_differs = labels.stated_size not in (None, (width, height))
        if size_differs and facts.turned and labels.stated_size == (height, width) and labels.boxes:
            labels.complain(
                None,
                f'gives {image.name} as {height:g}x{width:g}, its size before EXIF rotation, so the boxes may lie '
                'sideways. Remove the EXIF orientation if they were drawn that way, or else correct the size.',
            )
            return tuple(labels.boxes)
        stated_width, stated_height = labels.stated_size or (width, height)
        looks_resized = size_differs and abs(stated_width / stated_height * height / width - 1) < _SAME_SHAPE
        if size_differs:
            self._wrong_size.append(image)
        x_scale, y_scale = (width, height) if labels.normalised else (1, 1)
        fitted: dict[Box, None] = {}
        for (label, x1, y1, x2, y2, crowd), place in zip(labels.boxes, labels.places, strict=True):
            if label not in self._classes:
                continue
            x1, y1, x2, y2 = x1 * x_scale, y1 * y_scale, x2 * x_scale, y2 * y_scale
            overhangs = max(-x1, -y1, x2 - width, y2 - height) > _SLACK
            box = Box(label, _clip(x1, width), _clip(y1, height), _clip(x2, width), _clip(y2, height), crowd)
            fault = None
            if x2 <= x1 or y2 <= y1:
                fault = 'has no width or height, or its corners are swapped. Draw it again, or remove it.'
            elif box.x2 <= box.x1 or box.y2 <= box.y1 or (overhangs and size_differs):
                fault = f'lies outside the {width:g}x{height:g} image. If the image was resized, scale its boxes too.'
            elif looks_resized:
                fault = (
                    f'was drawn on {stated_width:g}x{stated_height:g} pixels, and the image has {width:g}x{height:g}. '
                    'If the image was resized, scale its boxes too. Then correct the size in this file.'
                )
            elif not labels.normalised and max(x2, y2) <= 1 < min(width, height):
                fault = 'is within one pixel, so its coordinates look normalised. Give them in pixels.'
            elif overhangs:
                self._clipped.append(image)
            if fault:
                labels.complain(place, f'the "{label}" box ({x1:g}, {y1:g}, {x2:g}, {y2:g}) {fault}')
            if crowd:
                self._crowds.append(image)
            if box in fitted:
                self._repeats.append(image)
            fitted[box] = None
        return tuple(fitted)

    def tell(self, report: Report) -> None:
        report.note(
            self._wrong_size, 'Labels give a size that the image does not have; the boxes are taken as they are'
        )
        report.note(self._clipped, 'Boxes that reach over the edge of the image are cut at it')
        report.note(self._repeats, 'Boxes that repeat another of their image are counted once')
        report.note(self._crowds, 'Boxes marked as crowd or difficult are neither learnt nor scored')


def _clip(value: float, limit: float) -> float:
    """Within 0..limit, and rounded so that the noise of normalised coordinates does not show."""
    return 0.0 if value < 0 else limit if value > limit else round(value * 1000) / 1000
