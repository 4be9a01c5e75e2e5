"""COCO: one JSON file for many images, with boxes as x, y, width, height in pixels."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mine_mm.data.labels.base import (
    Corners,
    ImageLabels,
    LabelSet,
    bounds,
    class_name,
    numbers,
    says_skip,
    stated_size,
    with_attributes,
)
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import ImageFinder, why_not_found
from mine_mm.data.naming import split_named, split_of_folder
from mine_mm.data.records import BadFile, Problem
from mine_mm.data.text import MAX_COCO_BYTES, read_json


class _Annotation(NamedTuple):
    id: str | None
    image_id: str | None
    category_id: str | None
    corners: Corners | str  # or why there are none
    crowd: bool
    outline: Any


@dataclass
class CocoFile:
    images: list[ImageLabels]
    classes: list[str]
    problems: list[Problem]
    parents: list[str]


def load_json(file: Path, *, outlines: bool = False) -> Any:
    """Any JSON file. Outlines fill the memory, so without `outlines` they are dropped as they are parsed."""
    return read_json(file, MAX_COCO_BYTES, partial(_shrink, outlines))


def is_coco(document: Any) -> bool:
    return isinstance(document, dict) and 'images' in document and 'categories' in document


def parse_coco(file: Path, document: dict[str, Any], root: Path) -> CocoFile:
    categories, images = _by_id(file, document, 'categories', 'name'), _by_id(file, document, 'images', 'file_name')
    annotations = document.get('annotations') or []
    if not isinstance(annotations, list):
        raise BadFile(file, None, '"annotations" is not a list. Export the file again.')
    split = split_named(file.stem, among_other_words=True) or split_of_folder(file.parent, root)
    labels = {
        key: ImageLabels(
            file, str(image['file_name']), stated_size(image.get('width'), image.get('height')), split=split
        )
        for key, image in images.items()
    }
    strays = ImageLabels(file)
    used = set()
    for number, annotation in enumerate(annotations, 1):
        if not isinstance(annotation, _Annotation):
            strays.complain(f'annotation number {number}', 'has no "image_id". Give it one, or remove it.')
            continue
        place = f'annotation {annotation.id or f"number {number}"}'
        owner = labels.get(annotation.image_id, strays)
        if owner is strays:
            owner.complain(place, f'no image has the id {annotation.image_id}. Add it, or remove the annotation.')
        elif annotation.category_id not in categories:
            owner.complain(place, f'category id {annotation.category_id} has no name. Add it to "categories".')
        elif isinstance(annotation.corners, str):
            owner.complain(place, annotation.corners)
        else:
            used.add(annotation.category_id)
            owner.add(
                place,
                categories[annotation.category_id]['name'],
                annotation.corners,
                crowd=annotation.crowd,
                outline=annotation.outline,
            )
    # Roboflow adds a category that only groups the others.
    groups = {
        str(each.get('supercategory')) for each in categories.values() if each.get('supercategory') != each['name']
    }
    names = {key: class_name(categories[key]['name']) for key in sorted(categories, key=lambda key: (len(key), key))}
    parents = {key: name for key, name in names.items() if key not in used and name in groups}
    classes = [name for key, name in names.items() if key not in parents]
    return CocoFile(list(labels.values()), classes, strays.problems, list(parents.values()))


def match_coco(files: list[CocoFile], listing: Listing, finder: ImageFinder) -> LabelSet:
    """Join the files, by the names of their classes, and find their images."""
    joined = LabelSet('coco', {}, [], [name for file in files for name in file.classes])
    for file in files:
        listing.report.problems.extend(file.problems)
        for labels in file.images:
            name = labels.stated_name or ''
            found = finder.find(name, labels.file, labels.split)
            if len(found) != 1:
                labels.complain(None, why_not_found(name, found))
                joined.without_image.append(labels)
                continue
            first = joined.by_image.setdefault(found[0], labels)
            if first is not labels:
                first.problems.extend(labels.problems)
                if set(first.boxes) != set(labels.boxes):
                    advice = 'Remove one entry, or give the right file as the data path.'
                    first.complain(None, f'"{name}" has other boxes in an entry of {labels.file}. {advice}')
            if labels.split:
                joined.stated_splits.setdefault(labels.split, []).append(found[0])
    parents = {name for file in files for name in file.parents}.difference(joined.classes)
    listing.report.note(parents, 'A category that only groups the others is not a class')
    return joined


def _key(value: object) -> str | None:
    """An id, the same whether it is written 7, 7.0 or "7"."""
    return str(value).strip().removesuffix('.0') if isinstance(value, str | int | float) else None


def _by_id(file: Path, document: dict[str, Any], section: str, name: str) -> dict[Any, dict[str, Any]]:
    entries = document[section]
    by_id: dict[str | None, dict[str, Any]] = {}
    if not isinstance(entries, list):
        raise BadFile(file, None, f'"{section}" is not a list. Export the file again.')
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or not _key(entry.get('id')) or not _is_name(entry.get(name)):
            raise BadFile(file, None, f'entry {number} of "{section}" needs an "id" and a "{name}". Add them.')
        if by_id.setdefault(_key(entry['id']), entry)[name] != entry[name]:
            raise BadFile(file, None, f'two of the "{section}" have the id {entry["id"]}. Give each its own.')
    return by_id


def _is_name(value: object) -> bool:
    return isinstance(value, str | int) and bool(str(value).strip())


def _shrink(keep_outline: bool, entry: dict[str, Any]) -> Any:
    if 'image_id' not in entry or 'file_name' in entry:
        return entry
    outline, attributes = entry.get('segmentation'), entry.get('attributes')
    corners: Corners | str
    try:
        corners = _corners(entry.get('bbox'), outline)
        if isinstance(attributes, dict) and not outline:  # a turned ellipse comes as a mask, with that mask's box
            corners = with_attributes(corners, attributes)
    except ValueError as error:
        corners = str(error)
    # CVAT, which the attributes give away, sets `iscrowd` on whatever it saves as a mask.
    is_brushed = isinstance(outline, dict) and isinstance(attributes, dict)
    is_doubtful = says_skip(entry | {'iscrowd': 0}, attributes)
    crowd = is_doubtful or (not is_brushed and says_skip(entry))
    ids = _key(entry.get('id')), _key(entry['image_id']), _key(entry.get('category_id'))
    return _Annotation(*ids, corners, crowd, outline if keep_outline and not is_doubtful else None)


def _corners(box: Any, polygons: Any) -> Corners:
    if not box and polygons and isinstance(polygons, list):
        parts = polygons if isinstance(polygons[0], list) else [polygons]
        return bounds([value for part in parts for value in bounds(numbers(part, 'the polygon'))])
    if not isinstance(box, list) or len(box) != 4:
        raise ValueError('needs a "bbox" of x, y, width and height, or a polygon. Add one.')
    x, y, width, height = numbers(box, '"bbox"')
    return x, y, x + width, y + height
