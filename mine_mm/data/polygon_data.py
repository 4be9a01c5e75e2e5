"""A data set of COCO, YOLO or Pascal VOC polygons, as a segmentor reads it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mine_mm.data.detection import index_labels
from mine_mm.data.index import DataIndex, make_index
from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.listing import Listing
from mine_mm.data.masks.legend import Legend, as_wanted
from mine_mm.data.masks.names import BACKGROUND, background_among, plain_name
from mine_mm.data.masks.outlines import outlines_of
from mine_mm.data.records import MaskedImage, Progress
from mine_mm.data.splits.assignment import SplitAssignment


def index_outlines(
    listing: Listing,
    labels: LabelSet,
    classes: Sequence[str] | None,
    split_lists: Mapping[str, Path] | None,
    seed: int,
    progress: Progress,
) -> DataIndex[MaskedImage]:
    """Labels that a detector reads too. It has the same checks, negatives and splits."""
    by_image, first_file = dict(labels.by_image), next(iter(labels)).file
    outlined = {each.boxes[position].label for each in labels for position in each.outlines or ()}
    only_boxed = {box.label for each in labels for box in each.boxes} - outlined
    for each in labels:  # a crowd's pixels are of its class all the same
        each.boxes = [box._replace(crowd=False) for box in each.boxes]
    boxes = index_labels(listing, labels, None, split_lists, seed, progress)
    named = list(dict.fromkeys(plain_name(name) for name in boxes.classes if name not in only_boxed))
    rest = background_among(named) or BACKGROUND
    aliases = {name: rest for name in [BACKGROUND, *sorted(only_boxed)] if name != rest}
    legend = as_wanted(Legend(tuple(dict.fromkeys([rest, *named])), {}, aliases), classes, True, listing.root)
    splits: dict[str, list[MaskedImage]] = defaultdict(list)
    left_out = defaultdict(
        list, {s: [MaskedImage(r.image, 0, 0, r.image) for r in some] for s, some in boxes.left_out.items()}
    )
    with_boxes = []
    for split, records in boxes.splits.items():
        for image, width, height, _ in progress(records, 'Reading polygons'):
            stated = by_image.get(image) or ImageLabels(first_file)
            outlines = outlines_of(stated, (width, height))
            with_boxes += [image for outline in outlines if outline.is_box and outline.label in outlined]
            listing.report.problems += stated.problems
            (left_out if stated.problems else splits)[split].append(
                MaskedImage(image, width, height, stated.file, outlines)
            )
    listing.report.note(only_boxed, 'Classes that have boxes and no polygon are background')
    listing.report.note(
        with_boxes, 'Objects that have only a box, or are marked difficult, are neither learnt nor scored'
    )
    index = make_index(
        listing, 'masks', SplitAssignment({}, {}, {}, boxes.split_was_made), splits, left_out, legend.classes
    )
    index.legend = legend
    return index
