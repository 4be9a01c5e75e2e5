"""Another program's detections, as a COCO results file or a folder of YOLO text files."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mine_mm.data.index import DataIndex
from mine_mm.data.labels.base import numbers
from mine_mm.data.labels.yolo_settings import is_class_list, read_class_list
from mine_mm.data.listing import list_folder
from mine_mm.data.lookup import ImageFinder, why_not_found
from mine_mm.data.records import BadFile, LabelledImage
from mine_mm.data.text import MAX_COCO_BYTES, MAX_LABEL_BYTES, read_json, read_lines

Names = Mapping[int, str]


class Found(NamedTuple):
    """`box` is x1, y1, x2, y2 in source pixels."""

    label: str
    score: float
    box: list[float]


def read_detections(
    path: Path,
    index: DataIndex,
    records: Sequence[LabelledImage],
    classes: Sequence[str] | Names | None = None,
    order: Sequence[str] = (),
) -> dict[Path, list[Found]]:
    """What was found in each of `records`.

    `classes` names the ids, counted from 0 if it is a list. `order` is the data's own numbering, where it has one.
    """
    names = dict(classes) if isinstance(classes, Mapping) else dict(enumerate(classes or ()))
    every = {record.image: record for split in (*index.splits.values(), records) for record in split}
    scored = ImageFinder(index.root, [record.image for record in records])
    others = ImageFinder(index.root, list(every))

    def image_of(name: str, file: Path) -> Path | None:
        """None for an image of another split."""
        if len(images := scored.find(name, file, None)) > 1 or not (images or others.find(name, file, None)):
            raise BadFile(file, None, why_not_found(name, images))
        return images[0] if images else None

    found = (
        _read_yolo(path, order, names, image_of, every)
        if path.is_dir()
        else _read_coco(path, index, order, names, image_of)
    )
    found.pop(None, None)
    if not found:
        raise BadFile(path, None, f'has nothing for the {len(records)} images that are scored. Predict on that split.')
    return {record.image: found.get(record.image, []) for record in records}


def _checked(label: int | float, names: Names, score: float, box: list[float]) -> Found:
    if label not in names:
        raise ValueError(f"class id {label:g} has no name. List the program's classes in the row, as classes=[...].")
    if not 0 <= score <= 1 or box[2] < box[0] or box[3] < box[1] or not math.isfinite(sum(box)):
        raise ValueError('has a score outside 0 to 1, or a negative size. Check the order of its fields.')
    return Found(str(names[int(label)]), score, box)


def _read_yolo(
    folder: Path, order: Sequence[str], names: Names, image_of: Any, records: Mapping[Path, LabelledImage]
) -> dict[Path | None, list[Found]]:
    files = list_folder(folder).files['txt']
    listed = next((read_class_list(file) for file in files if is_class_list(file)), None)
    names = names or listed or dict(enumerate(order))
    found: dict[Path | None, list[Found]] = {}
    for file in files:
        if is_class_list(file) or not (image := image_of(file.relative_to(folder).with_suffix('').as_posix(), file)):
            continue
        if image in found:
            raise BadFile(file, None, f'is a second file for {image}. Name the folder of one run.')
        found[image], size = [], records[image][1:3] * 2
        for number, line in enumerate(read_lines(file, MAX_LABEL_BYTES), 1):
            try:
                if len(fields := line.split()) not in (0, 6):
                    raise ValueError(f'has {len(fields)} fields, not "class cx cy w h score". Save the scores too.')
                if fields:
                    label, x, y, width, height, score = numbers(fields, 'the fields')
                    if max(x, y, width, height) > 1.5:
                        raise ValueError('has pixel coordinates. Divide them by the width and height of the image.')
                    corners = x - width / 2, y - height / 2, x + width / 2, y + height / 2
                    found[image].append(
                        _checked(label, names, score, [a * b for a, b in zip(corners, size, strict=True)])
                    )
            except ValueError as error:
                raise BadFile(file, number, str(error)) from None
    return found


def _annotations_of(index: DataIndex, ids: set[Any], image_of: Any) -> dict:
    """The data's own COCO file that gives these ids to scored images."""

    def scored(document: Any, file: Path) -> int:
        try:
            return sum(each['id'] in ids and bool(image_of(each['file_name'], file)) for each in document['images'])
        except KeyError, TypeError, BadFile:
            return 0

    files = list_folder(index.root).files['json'] if index.format == 'coco' else []
    documents = ((read_json(file, MAX_COCO_BYTES), file) for file in files)
    counted = ((scored(document, file), document) for document, file in documents)
    count, document = max(counted, key=lambda pair: pair[0], default=(0, {}))
    return document if count else {}


def _counted_names(ids: set[Any], classes: Sequence[str]) -> Names:
    """Programs count classes from 0 or from 1, and only the lowest and the highest id can tell which."""
    if (0 in ids) == (len(classes) in ids):
        raise ValueError(
            f'its class ids, {sorted(map(int, ids))[:20]}, do not show which classes they count. '
            "Name them in the row, as classes={1: 'person', 2: 'helmet'}."
        )
    return dict(enumerate(classes, 0 if 0 in ids else 1))


def _read_coco(
    file: Path, index: DataIndex, order: Sequence[str], names: Names, image_of: Any
) -> dict[Path | None, list[Found]]:
    document = read_json(file, MAX_COCO_BYTES)
    found: dict[Path | None, list[Found]] = {}
    try:
        entries = document['annotations'] if isinstance(document, dict) else document
        if not entries:
            return {}
        if not isinstance(document, dict):
            ids = {entry['image_id'] for entry in entries if 'file_name' not in entry}
            document = _annotations_of(index, ids, image_of) if ids else {}
        files = {image['id']: image['file_name'] for image in document.get('images', ())}
        names = names or {each['id']: each['name'] for each in document.get('categories', ())}
        names = names or _counted_names(set(numbers([entry['category_id'] for entry in entries], 'class ids')), order)
        numbered = {
            int(r.image.stem): r.image.name for s in index.splits.values() for r in s if r.image.stem.isdecimal()
        }
        images: dict[str, Path | None] = {}
        for entry in entries:
            key = entry['image_id']  # for data that is not COCO, a stem; as a number where it is one
            name = str(entry.get('file_name') or files.get(key) or numbered.get(key, key))
            image = images[name] if name in images else images.setdefault(name, image_of(name, file))
            label, score, x, y, width, height = numbers([entry['category_id'], entry['score'], *entry['bbox']], 'a box')
            found.setdefault(image, []).append(_checked(label, names, score, [x, y, x + width, y + height]))
    except (KeyError, TypeError, AttributeError) as error:
        message = f'is not a list of image_id, category_id, bbox and score ({type(error).__name__}: {error}).'
        raise BadFile(file, None, f'{message} Save the results in COCO form.') from None
    except ValueError as error:
        raise BadFile(file, None, str(error)) from None
    return found
