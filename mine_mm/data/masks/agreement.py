"""Holding mask images against the LabelMe files that they were made from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import stem_of
from mine_mm.data.masks.names import BACKGROUND, lists_for
from mine_mm.data.masks.numbering import number_colours
from mine_mm.data.masks.pixels import IGNORED, MaskFacts, read_codes
from mine_mm.data.masks.polygons import draw_shapes, read_shapes
from mine_mm.data.records import Progress, Report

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
    named = {i: _names_under_shapes(masks[i].file, drawings[i].file) for i in progress(both, 'Comparing masks')}
    shared = _shared_names(named.values())
    if shared is not None and not (shared and _contradicts_lists(listing, facts, shared)):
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


def _names_under_shapes(mask: Path, drawing: Path) -> dict[int, str]:
    """The name that the shapes give to each colour of the mask. Rectangles alone are a detector's, and give none."""
    shapes = read_shapes(stated := ImageLabels(drawing))
    codes, colours, _ = read_codes(mask)
    size = codes.shape[1], codes.shape[0]
    if stated.problems or stated.stated_size not in (None, size) or all(s.kind == 'rectangle' for s in shapes):
        return {}
    names = list(dict.fromkeys([BACKGROUND, *(box.label for box in stated.boxes)]))[:IGNORED]
    drawn = draw_shapes(drawing, size, {name: label for label, name in enumerate(names)})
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
