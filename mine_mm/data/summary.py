"""What a data folder holds, in figures and in a sheet of samples."""

import dataclasses
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mine_mm.data.detection import index_labels
from mine_mm.data.images import read_image
from mine_mm.data.index import DataIndex
from mine_mm.data.labels.discovery import open_data
from mine_mm.data.naming import SPLITS
from mine_mm.data.pairs import find_pairs, index_images
from mine_mm.data.records import (
    BadFile,
    ImagePair,
    LabelledImage,
    MaskedImage,
    Problem,
    Progress,
    Report,
    no_progress,
    printable,
)
from mine_mm.data.segmentation import has_masks, index_masks, read_segmentation_data
from mine_mm.imaging.draw import CELL_WIDTH, contact_sheet, draw_boxes, draw_mask, resize_within

BRIGHTNESS_SAMPLES = 200
DARK_LEVEL = 50  # mean grey, of 255
_SHEET_COLUMNS, _SHEET_CELLS = 4, 16


def read_any_data(
    root: Path,
    *,
    classes: Sequence[str] | None = None,
    split_lists: Mapping[str, Path] | None = None,
    seed: int = 0,
    sequences: bool = False,
    masks: bool = False,
    progress: Progress = no_progress,
) -> DataIndex[Any]:
    """Masks if the folder has them and no boxes but LabelMe's, or else boxes, or else pairs or images alone."""
    if masks:
        return read_segmentation_data(root, classes=classes, split_lists=split_lists, seed=seed, progress=progress)
    listing, labels = open_data(root, progress)
    could_be_masks = not sequences and (labels is None or labels.format == 'labelme')
    if could_be_masks and has_masks(listing) and not find_pairs(dataclasses.replace(listing, report=Report())):
        return index_masks(dataclasses.replace(listing, report=Report()), classes, split_lists, seed, progress)
    if labels is not None or classes or sequences:
        return index_labels(listing, labels, classes, split_lists, seed, progress, sequences=sequences)
    listing.report.notes.append('There are no box labels or masks, so this can train only an enhancer.')
    return index_images(listing, None, split_lists, seed, progress)


def summarise(index: DataIndex[Any], progress: Progress = no_progress) -> dict[str, Any]:
    """The document that `mine-mm check --json` prints. Its counts include what problems keep out of training."""
    levels, undecodable = _grey_levels(index, progress)
    problems = [(problem, True) for problem in index.problems + undecodable] + [
        (each, False) for each in index.overlaps
    ]
    return {
        'format': index.format,
        'classes': list(index.classes),
        'splits': {split: _count(index, split) for split in SPLITS if split in index.splits or split in index.left_out},
        'problems': [
            {'file': str(file), 'line': line, 'message': message, 'stops_training': stops}
            for (file, line, message), stops in problems
        ],
        'notes': index.notes,
        'split_was_made': index.split_was_made,
        'frames': index.frame_counts,
        'box_sizes': _box_sizes(index),
        'brightness': _brightness(levels),
    }


def sample_sheet(index: DataIndex[Any]) -> np.ndarray | None:
    """Images from all splits with their boxes, or beside their references. None if no image can be shown."""
    cells, captions = [], []
    per_split = _SHEET_CELLS // (2 if index.format == 'pairs' else 1) // max(1, len(index.splits))
    for split, records in index.splits.items():
        for record in _spread(records, per_split):
            try:
                pictures = _pictures(record, index)
            except BadFile:  # damage that only decoding shows, which `summarise` reports
                continue
            cells += pictures
            captions += [printable(f'{split}: {record.image.name}'), 'its reference'][: len(pictures)]
    return contact_sheet(cells, _SHEET_COLUMNS, CELL_WIDTH, captions) if cells else None


def _mask(record: MaskedImage, index: DataIndex[Any]) -> np.ndarray:
    assert index.legend
    return index.legend.read(record, index.classes, index.legend.aliases)


def _pictures(record: LabelledImage | MaskedImage | ImagePair, index: DataIndex[Any]) -> list[np.ndarray]:
    classes = index.classes
    if isinstance(record, MaskedImage):
        picture = resize_within(read_image(record.image), CELL_WIDTH, CELL_WIDTH)
        return [draw_mask(picture, _mask(record, index), classes, [])]
    files = [file for file in record if isinstance(file, Path)]
    pictures = [resize_within(read_image(file), CELL_WIDTH, CELL_WIDTH) for file in files]
    if isinstance(record, ImagePair):
        return pictures
    corners = np.array([box[1:5] for box in record.boxes]) * pictures[0].shape[1] / record.width
    names = [box.label for box in record.boxes]
    return [draw_boxes(pictures[0], corners, names, [classes.index(name) for name in names])]


def _spread[Item](items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[step * len(items) // count] for step in range(count)]


def _count(index: DataIndex[Any], split: str) -> dict[str, Any]:
    usable = index.splits.get(split, [])
    records = usable + index.left_out.get(split, [])
    counts = {'images': len(records), 'usable_images': len(usable)}
    if index.legend:
        pixels = sum((np.bincount(_mask(record, index).ravel(), minlength=256) for record in usable), np.zeros(256))
        shares = (pixels / max(pixels.sum(), 1)).round(5).tolist()
        return {**counts, 'boxes': {}, 'shares': dict(zip(index.classes, shares, strict=False))}
    if not index.classes:
        return {**counts, 'boxes': {}}
    boxes = Counter(box.label for record in records for box in record.boxes)
    return {
        **counts,
        'images_without_boxes': sum(not record.boxes for record in usable),
        'boxes': {name: boxes[name] for name in index.classes},
    }


def _box_sizes(index: DataIndex[Any]) -> dict[str, dict[str, float]]:
    """For each class, the median sides in pixels, and how many boxes are small, medium and large as COCO has it."""
    sides: dict[str, list[float]] = defaultdict(list)
    for records in index.splits.values() if index.classes and not index.legend else ():
        for record in records:
            for box in record.boxes:
                sides[box.label] += box.x2 - box.x1, box.y2 - box.y1
    sizes = {}
    for name in filter(sides.__contains__, index.classes):
        table = np.reshape(sides[name], (-1, 2))
        width, height = np.median(table, axis=0).round(1).tolist()
        small, medium, large = np.histogram(table.prod(axis=1), [0, 32**2, 96**2, np.inf])[0].tolist()
        sizes[name] = {'median_width': width, 'median_height': height, 'small': small, 'medium': medium, 'large': large}
    return sizes


def _grey_levels(index: DataIndex[Any], progress: Progress) -> tuple[list[float], list[Problem]]:
    levels, problems = [], []
    images = [record.image for records in index.splits.values() for record in records]
    for image in progress(_spread(images, BRIGHTNESS_SAMPLES), 'Measuring brightness'):
        try:
            levels.append(cv2.mean(cv2.cvtColor(read_image(image), cv2.COLOR_BGR2GRAY))[0])
        except BadFile as error:
            problems.append(error.problem)
    return levels, problems


def _brightness(levels: Sequence[float]) -> dict[str, float] | None:
    if not levels:
        return None
    return {
        'images_measured': len(levels),
        'darkest': round(min(levels), 1),
        'median': round(statistics.median(levels), 1),
        'brightest': round(max(levels), 1),
        'dark_images': sum(level < DARK_LEVEL for level in levels),
    }
