"""LabelMe: a JSON file for each image, with shapes in pixels."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mine_mm.data.labels.base import Corners, ImageLabels, LabelSet, bounds, class_name, numbers, stated_size
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing
from mine_mm.data.records import Box, Progress
from mine_mm.data.text import MAX_LIST_BYTES, read_json

_WITHOUT_AREA = ('point', 'points', 'line', 'linestrip')
_NOT_CLASSES = ('__ignore__', '_background_')


def read_labelme(files: Sequence[Path], listing: Listing, progress: Progress) -> LabelSet:
    skipped: list[str] = []
    read = [_read_file(file, skipped) for file in progress(files, 'Reading labels')]
    listing.report.note(skipped, 'Points, lines and shapes marked as background or ignored are not boxes')
    return match_images('labelme', read, listing)


def _read_file(file: Path, skipped: list[str]) -> ImageLabels:
    labels = ImageLabels(file)
    with labels.reading():
        if file.is_file() and not file.stat().st_size:
            return ImageLabels(file, is_blank=True)
        document = read_json(file, MAX_LIST_BYTES)
        if not isinstance(document, dict) or not isinstance(document.get('shapes'), list):
            raise ValueError('has no list of "shapes". Save it with LabelMe, or remove it.')
        labels.stated_name = name if isinstance(name := document.get('imagePath'), str) else None
        labels.stated_size = stated_size(document.get('imageWidth'), document.get('imageHeight'))
        groups: dict[tuple[str, int], int] = {}
        for number, shape in enumerate(document['shapes'], 1):
            with labels.reading(place := f'shape {number}'):
                if not isinstance(shape, dict):
                    raise ValueError('is not a shape. Save the file with LabelMe.')
                label, kind, group = class_name(shape.get('label')), shape.get('shape_type'), shape.get('group_id')
                if kind in _WITHOUT_AREA or label in _NOT_CLASSES:
                    skipped.append(f'"{label}" in {file}')
                    continue
                corners = _corners(kind, shape.get('points'))
                position = len(labels.boxes)
                if kind == 'polygon' and isinstance(group, int):  # the visible pieces of one object
                    position = groups.setdefault((label, group), position)
                if position == len(labels.boxes):
                    labels.add(place, label, corners)
                else:
                    labels.boxes[position] = Box(label, *bounds([*labels.boxes[position][1:5], *corners]))
    return labels


def _corners(kind: Any, points: Any) -> Corners:
    if not isinstance(points, list) or not all(isinstance(point, list) and len(point) == 2 for point in points):
        raise ValueError('"points" is not a list of [x, y]. Draw the shape again.')
    coordinates = numbers([value for point in points for value in point], 'the points')
    if kind == 'circle' and len(points) == 2:
        x, y = coordinates[:2]
        radius = math.dist(coordinates[:2], coordinates[2:])
        return x - radius, y - radius, x + radius, y + radius
    return bounds(coordinates)
