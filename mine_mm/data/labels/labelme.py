"""LabelMe: a JSON file for each image, with shapes in pixels."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mine_mm.data.labels.base import Corners, ImageLabels, LabelSet, bounds, class_name, numbers, says_skip, stated_size
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing
from mine_mm.data.records import Box, Progress
from mine_mm.data.text import MAX_LIST_BYTES, read_json

WITHOUT_AREA = ('point', 'points', 'line', 'linestrip')
_NOT_CLASSES = ('__ignore__', '_background_')


def read_labelme(files: Sequence[Path], listing: Listing, progress: Progress) -> LabelSet:
    skipped: list[str] = []
    read = [_read_file(file, skipped) for file in progress(files, 'Reading labels')]
    listing.report.note(skipped, 'Points, lines and shapes marked as background or ignored are not boxes')
    return match_images('labelme', read, listing)


def labelme_shapes(labels: ImageLabels, take: Callable[[str, str, dict[str, Any]], None]) -> None:
    """Pass `take` the place, label and content of each shape in a file. A `ValueError` becomes that shape's problem."""
    with labels.reading():
        if labels.file.is_file() and not labels.file.stat().st_size:
            labels.is_blank = True
            return
        document = read_json(labels.file, MAX_LIST_BYTES)
        if not isinstance(document, dict) or not isinstance(document.get('shapes'), list):
            raise ValueError('has no list of "shapes". Save it with LabelMe, or remove it.')
        labels.stated_name = name if isinstance(name := document.get('imagePath'), str) else None
        labels.stated_size = stated_size(document.get('imageWidth'), document.get('imageHeight'))
        for number, shape in enumerate(document['shapes'], 1):
            with labels.reading(place := f'shape {number}'):
                if not isinstance(shape, dict):
                    raise ValueError('is not a shape. Save the file with LabelMe.')
                take(place, class_name(shape.get('label')), shape)


def is_skipped(shape: dict[str, Any]) -> bool:
    """X-AnyLabeling has a `difficult` field and attributes, and LabelMe has flags."""
    return says_skip(shape, shape.get('flags'), shape.get('attributes'))


def coordinates_of(points: Any) -> list[float]:
    if not isinstance(points, list) or not all(isinstance(point, list) and len(point) == 2 for point in points):
        raise ValueError('"points" is not a list of [x, y]. Draw the shape again.')
    return numbers([value for point in points for value in point], 'the points')


def _read_file(file: Path, skipped: list[str]) -> ImageLabels:
    labels = ImageLabels(file)
    groups: dict[tuple[str, int], int] = {}

    def take(place: str, label: str, shape: dict[str, Any]) -> None:
        kind, group = shape.get('shape_type'), shape.get('group_id')
        if kind in WITHOUT_AREA or label in _NOT_CLASSES:
            skipped.append(f'"{label}" in {file}')
            return
        corners = _corners(kind, coordinates_of(shape.get('points')))
        position = len(labels.boxes)
        if kind in ('polygon', 'mask', None) and isinstance(group, int):  # the visible pieces of one object
            position = groups.setdefault((label, group), position)
        if position == len(labels.boxes):
            labels.add(place, label, corners, crowd=is_skipped(shape))
        else:
            earlier = labels.boxes[position]
            labels.boxes[position] = Box(label, *bounds([*earlier[1:5], *corners]), earlier.crowd or is_skipped(shape))

    labelme_shapes(labels, take)
    return labels


def _corners(kind: Any, coordinates: list[float]) -> Corners:
    if kind == 'circle' and len(coordinates) == 4:
        x, y = coordinates[:2]
        radius = math.dist(coordinates[:2], coordinates[2:])
        return x - radius, y - radius, x + radius, y + radius
    return bounds(coordinates)
