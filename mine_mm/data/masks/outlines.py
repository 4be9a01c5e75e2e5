"""COCO's polygons and run-length masks, and YOLO's and Pascal VOC's polygons, as a mask."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mine_mm.data.labels.base import ImageLabels, numbers
from mine_mm.data.masks.names import BACKGROUND, plain_name
from mine_mm.data.masks.pixels import IGNORED
from mine_mm.data.records import Outline

_PACKED_RUNS = re.compile(r'([P-o]{0,6}[0-O])+')


def outlines_of(labels: ImageLabels, size: tuple[int, int]) -> tuple[Outline, ...]:
    """An image's objects in run-length form, the largest first. What is wrong with one goes to `labels`."""
    from pycocotools import mask as runs

    found = []
    scale = size if labels.normalised else (1, 1)
    for position, ((label, x1, y1, x2, y2, _), place) in enumerate(zip(labels.boxes, labels.places, strict=True)):
        outline = (labels.outlines or {}).get(position)
        try:
            if isinstance(outline, dict):
                encoded = _checked_runs(outline, size)
            else:
                box = np.clip([x1, y1, x2, y1, x2, y2, x1, y2], 0, np.tile(np.divide(size, scale), 4)).tolist()
                encoded = runs.merge(runs.frPyObjects(_polygons(outline or [box], scale, size), size[1], size[0]))
        except ValueError as error:
            labels.complain(place, str(error))
        else:
            found.append((-int(runs.area(encoded)), Outline(plain_name(label), encoded['counts'], not outline)))
    return tuple(outline for _, outline in sorted(found, key=lambda each: (not each[1].is_box, each[0])))


def draw_outlines(outlines: Sequence[Outline], size: tuple[int, int], labels: Mapping[str, int]) -> np.ndarray:
    """Later ones cover earlier ones. A box does not say which of its pixels are the object, so they are not learnt."""
    from pycocotools import mask as runs

    background = labels.get(BACKGROUND, IGNORED)
    canvas = np.full(size[::-1], background, np.uint8)
    for name, counts, is_box in outlines:
        label = labels.get(name, IGNORED)
        region = runs.decode(dict(size=size[::-1], counts=counts)).view(bool)
        if not is_box or label != background:
            canvas[region] = IGNORED if is_box else label
    return canvas


def _polygons(outline: Any, scale: tuple[int, int], size: tuple[int, int]) -> list[list[float]]:
    parts = outline if isinstance(outline, list) and isinstance(outline[0], list) else [outline]
    polygons = []
    for part in parts:
        if len(values := numbers(part, 'the polygon')) % 2:
            raise ValueError(f'{len(values)} coordinates do not make an outline. Draw it again.')
        points = np.reshape(values, (-1, 2)) * scale
        if (np.abs(points) > 2 * max(size)).any():
            raise ValueError('the polygon lies far outside the image. Draw it again.')
        if len(points) > 2:
            polygons.append(points.ravel().tolist())
    if not polygons:
        raise ValueError('the polygon has under three points. Draw it again.')
    return polygons


def _checked_runs(outline: dict[str, Any], size: tuple[int, int]) -> dict[str, Any]:
    """pycocotools takes the runs on trust, so they must be seen to fill the image."""
    from pycocotools import mask as runs

    (width, height), counts = size, outline.get('counts')
    if outline.get('size') != [height, width]:
        raise ValueError(f'its mask is not {width}x{height}, as the image is. Export it again.')
    stated = dict(size=[height, width], counts=counts)
    if isinstance(counts, list):
        if all(isinstance(count, int) and count >= 0 for count in counts) and sum(counts) == width * height:
            return runs.frPyObjects(stated, height, width)
    elif isinstance(counts, str) and _PACKED_RUNS.fullmatch(counts):
        stated['counts'] = counts.encode()
        with suppress(ValueError):
            if (encoded := runs.encode(runs.decode(stated)))['counts'] == stated['counts']:
                return encoded
    raise ValueError('the runs of its mask do not fill the image. Export it again.')
