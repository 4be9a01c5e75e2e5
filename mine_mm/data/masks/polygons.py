"""LabelMe's shapes as a mask."""

import base64
import io
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from mine_mm.data.labels.base import ImageLabels
from mine_mm.data.labels.labelme import WITHOUT_AREA, coordinates_of, is_skipped, labelme_shapes
from mine_mm.data.masks.names import BACKGROUND, IGNORE, plain_name
from mine_mm.data.masks.pixels import IGNORED


class Shape(NamedTuple):
    """`points` are x1, y1, x2, y2, ... A `mask` shape has a PNG in `pixels`, which starts at its first point."""

    label: str
    kind: str
    points: list[float]
    pixels: str | None


def read_shapes(labels: ImageLabels, skipped: list[str] | None = None) -> list[Shape]:
    """The shapes with an area. What is wrong with them goes to `labels`, and so does a box for each.

    The others are named in `skipped`.
    """
    shapes = []

    def take(place: str, label: str, shape: dict[str, Any]) -> None:
        kind = shape.get('shape_type') or 'polygon'
        if kind in WITHOUT_AREA:
            if skipped is not None:
                skipped.append(f'"{label}" in {labels.file}')
            return
        points = coordinates_of(shape.get('points'))
        if len(points) < (6 if kind == 'polygon' else 4) or max(map(abs, points)) > 1e6:
            raise ValueError(f'its points do not make a {kind}. Draw it again.')
        shapes.append(
            Shape(
                IGNORE if is_skipped(shape) else plain_name(label),
                kind,
                points,
                shape.get('mask') if kind == 'mask' else None,
            )
        )
        if kind == 'mask':
            _stencil(shapes[-1])
        if label != IGNORE:
            labels.add(place, plain_name(label), (0, 0, 0, 0))

    labelme_shapes(labels, take)
    return shapes


def draw_shapes(file: Path, size: tuple[int, int], labels: dict[str, int]) -> np.ndarray:
    """Later shapes cover earlier ones, as in LabelMe. A name that `labels` lacks is not learnt."""
    canvas = Image.new('L', size, labels.get(BACKGROUND, IGNORED))
    pen = ImageDraw.Draw(canvas)
    for shape in read_shapes(ImageLabels(file)):
        label, (x1, y1, x2, y2) = labels.get(shape.label, IGNORED), shape.points[:4]
        if shape.kind == 'mask':
            canvas.paste(label, (round(x1), round(y1)), _stencil(shape))
        elif shape.kind == 'circle':
            radius = math.dist((x1, y1), (x2, y2))
            pen.ellipse((x1 - radius, y1 - radius, x1 + radius, y1 + radius), label)
        elif len(shape.points) == 4:
            pen.rectangle((min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)), label)
        else:
            pen.polygon(shape.points, label, label)
    return np.array(canvas)


def _stencil(shape: Shape) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(shape.pixels or '')), formats=['PNG'])
        return image.convert('L').point(lambda value: 255 * bool(value))
    except OSError, TypeError, ValueError, Image.DecompressionBombError:
        raise ValueError('its "mask" is not a PNG. Draw it again.') from None
