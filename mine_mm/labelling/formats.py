"""First labels in the forms that labelling tools open."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from mine_mm.data.labels.writers import write_voc, write_yolo
from mine_mm.data.records import printable

from .labeller import Found

SUFFIXES = dict(yolo='.txt', voc='.xml', labelme='.json', coco='.json')


class Labelled(NamedTuple):
    """An image's file name, its (width, height), and what was found in it."""

    name: str
    size: tuple[int, int]
    found: list[Found]


def write_labels(file: Path, format: str, images: Sequence[Labelled], classes: Sequence[str], credit: str) -> None:
    """COCO takes any number of images, and the others one. Each form but YOLO's has a place for the `credit`."""
    if format == 'coco':
        return _write_json(file, _coco(images, classes, credit))
    (image,) = images
    boxes = [each.box for each in image.found]
    if format == 'labelme':
        _write_json(file, _labelme(image, credit))
    elif format == 'voc':
        write_voc(file, image.name, image.size, boxes, classes, credit=credit)
    elif all(each.outline is None for each in image.found):
        write_yolo(file, image.name, image.size, boxes, classes)
    else:
        outlines = ((box.label, outline / image.size) for box, _, outline in image.found if outline is not None)
        rows = (' '.join([str(classes.index(name)), *(f'{v:.6f}' for v in points.flat)]) for name, points in outlines)
        file.write_text(''.join(f'{row}\n' for row in rows), encoding='utf-8')


def _write_json(file: Path, document: dict[str, Any]) -> None:
    file.write_text(json.dumps(document, indent=1), encoding='ascii')  # which tools read alike under every locale


def _labelme(image: Labelled, credit: str) -> dict[str, Any]:
    shapes: list[dict[str, Any]] = [
        dict(
            label=box.label,
            points=[box[1:3], box[3:5]] if outline is None else outline.tolist(),
            shape_type='rectangle' if outline is None else 'polygon',
            group_id=None,
            description=printable(credit),
            score=score,
            flags={},
        )
        for box, score, outline in image.found
    ]
    width, height = image.size
    about = dict(imagePath=image.name, imageData=None, imageHeight=height, imageWidth=width)
    return dict(version='5.0.1', flags={}, shapes=shapes, **about)


def _coco(images: Sequence[Labelled], classes: Sequence[str], credit: str) -> dict[str, Any]:
    objects = [(number, *each) for number, image in enumerate(images, 1) for each in image.found]
    return dict(
        info=dict(description=printable(credit)),
        licenses=[],
        categories=[dict(id=number, name=name, supercategory='') for number, name in enumerate(classes, 1)],
        images=[
            dict(id=n, file_name=name, width=size[0], height=size[1]) for n, (name, size, _) in enumerate(images, 1)
        ],
        annotations=[
            dict(
                id=number,
                image_id=image_id,
                category_id=classes.index(label) + 1,
                bbox=[round(value, 2) for value in (x1, y1, x2 - x1, y2 - y1)],
                area=round((x2 - x1) * (y2 - y1) if outline is None else cv2.contourArea(outline), 2),
                segmentation=[] if outline is None else [outline.ravel().tolist()],
                iscrowd=0,
            )
            | ({} if score is None else dict(score=score))
            for number, (image_id, (label, x1, y1, x2, y2, _), score, outline) in enumerate(objects, 1)
        ],
    )
