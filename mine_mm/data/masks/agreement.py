"""Holding mask images against the LabelMe files or polygons that they were made from."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.labels.discovery import read_labels
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import stem_of
from mine_mm.data.masks.names import BACKGROUND, lists_for
from mine_mm.data.masks.numbering import number_colours
from mine_mm.data.masks.outlines import draw_outlines, outlines_of
from mine_mm.data.masks.pixels import IGNORED, MaskFacts, read_codes
from mine_mm.data.masks.polygons import draw_shapes, read_shapes
from mine_mm.data.records import Progress, Report
from mine_mm.errors import UserError

_MOST = 0.6  # of a colour's pixels lie in the shapes whose name it takes


def hold_against_shapes(
    listing: Listing, labels: LabelSet, facts: dict[Path, MaskFacts], progress: Progress
) -> dict[int, str]:
    """The names that LabelMe files give to the masks' colours. Where those vary, the files take the masks' place."""
    masks = {image: each for image, each in labels.by_image.items() if each.file in facts}
    stems = {stem_of(image.name) for image in masks}
    files = [ImageLabels(file) for file in listing.files['json'] if stem_of(file.stem) in stems]
    drawings = match_images('labelme', files, listing).by_image
    both = [image for image in masks if image in drawings]
    files_of = {masks[image].file: drawings[image].file for image in both}
    named = [_names_under_shapes(m, files_of[m], facts[m].size) for m in progress(list(files_of), 'Comparing masks')]
    if (shared := _agreed_names(listing, facts, named)) is not None:
        return shared
    for image, mask in masks.items():
        del facts[mask.file]
        if image in drawings:
            read_shapes(drawings[image])
            labels.by_image[image] = drawings[image]
        else:
            mask.complain(None, 'has no LabelMe file, and the other masks disagree with theirs. Add the file.')
    listing.report.note(both, 'Masks and LabelMe files disagree on the classes, so the shapes are read, as for')
    return {}


def outlines_beside(listing: Listing, progress: Progress) -> tuple[Listing, LabelSet] | None:
    """The photos' COCO, YOLO or VOC polygons, if they have any, in a listing of their own."""
    own = Listing(listing.root, files={kind: list(files) for kind, files in listing.files.items()})
    with suppress(UserError):  # a detector's files that cannot be read are no fault of the masks
        if (labels := read_labels(own, None, progress, outlines=True)) and any(each.outlines for each in labels):
            return own, labels
    return None


def hold_against_outlines(
    listing: Listing, masks: LabelSet, facts: Mapping[Path, MaskFacts], outlined: LabelSet, progress: Progress
) -> dict[int, str] | None:
    """The names that polygons give to the masks' colours, or None if those vary."""
    both = [image for image, each in masks.by_image.items() if each.file in facts and image in outlined.by_image]
    named, richer = [], 0
    for image in progress(both, 'Comparing masks'):
        mask, stated = masks.by_image[image].file, dataclasses.replace(outlined.by_image[image], problems=[])
        size = facts[mask].size
        outlines = outlines_of(stated, size)
        names = list(dict.fromkeys([BACKGROUND, *(outline.label for outline in outlines)]))[:IGNORED]
        named.append(_names_under(mask, draw_outlines(outlines, size, {n: i for i, n in enumerate(names)}), names))
        richer += len(facts[mask].solid - named[-1].keys()) > 1
    if 2 * richer > len(named):
        return {}  # the masks show more than the polygons do, so they were not made from them
    return _agreed_names(listing, facts, named)


def _agreed_names(
    listing: Listing, facts: Mapping[Path, MaskFacts], by_mask: Iterable[Mapping[int, str]]
) -> dict[int, str] | None:
    shared = _shared_names(by_mask)
    return None if shared and _contradicts_lists(listing, facts, shared) else shared


def _names_under_shapes(mask: Path, drawing: Path, size: tuple[int, int]) -> dict[int, str]:
    """The name that the shapes give to each colour of the mask. Rectangles alone are a detector's, and give none."""
    shapes = read_shapes(stated := ImageLabels(drawing))
    if stated.problems or stated.stated_size not in (None, size) or all(s.kind == 'rectangle' for s in shapes):
        return {}
    names = list(dict.fromkeys([BACKGROUND, *(box.label for box in stated.boxes)]))[:IGNORED]
    return _names_under(mask, draw_shapes(drawing, size, {name: n for n, name in enumerate(names)}), names)


def _names_under(mask: Path, drawn: np.ndarray, names: Sequence[str]) -> dict[int, str]:
    """For each colour of the mask, the name that most of its pixels have in `drawn`."""
    codes, colours, _ = read_codes(mask)
    table = np.bincount((codes.astype(np.int32) << 8 | drawn).ravel(), minlength=1 << 16).reshape(256, 256)
    return {
        int(colours[code]): names[label]
        for code, label in zip(*np.nonzero(table > _MOST * table.sum(1, keepdims=True)), strict=True)
        if 0 < label < len(names)
    }


def _shared_names(by_mask: Iterable[Mapping[int, str]]) -> dict[int, str] | None:
    """The name of each colour in all the masks, or None if they are numbered anew in each image or for each object."""
    names = defaultdict(set)
    for named in by_mask:
        for colour, name in named.items():
            names[colour].add(name)
    shared = {colour: min(found) for colour, found in names.items()}
    return (
        shared if all(len(found) == 1 for found in names.values()) and len({*shared.values()}) == len(shared) else None
    )


def _contradicts_lists(listing: Listing, masks: Mapping[Path, MaskFacts], shown: Mapping[int, str]) -> bool:
    """Whether a list of names gives one of the names in `shown` to another colour."""
    for listed, files in lists_for(listing, masks).items():
        numbers = number_colours({file: masks[file] for file in files}, listed, None, Report())
        places = {name: place for place, name in enumerate(listed.names)}
        if any(numbers.get(c, IGNORED) < IGNORED and places.get(n, numbers[c]) != numbers[c] for c, n in shown.items()):
            return True
    return False
