"""A folder of images with Pascal VOC, YOLO, COCO or LabelMe boxes, read as it lies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mine_mm.data.index import DataIndex, make_index
from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.labels.classes import settle_classes
from mine_mm.data.labels.discovery import open_data
from mine_mm.data.labels.fitting import BoxFitter
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import stem_of
from mine_mm.data.naming import SPLITS, split_of_folder
from mine_mm.data.records import LabelledImage, Progress, no_progress
from mine_mm.data.splits.labelled import split_labelled
from mine_mm.errors import UserError


def read_detection_data(
    root: Path,
    *,
    classes: Sequence[str] | None = None,
    split_lists: Mapping[str, Path] | None = None,
    seed: int = 0,
    sequences: bool = False,
    progress: Progress | None = None,
) -> DataIndex[LabelledImage]:
    """Find the format, classes and splits of a folder, `data.yaml` or COCO file, and check every file.

    `classes` picks some classes, in that order; images are kept whatever boxes remain. `split_lists` replaces the
    splits that it names. `seed` settles a validation split that has to be made. A broken file raises nothing: it is in
    `problems`, and its image is not in `splits`. With `sequences`, the images must be frames that can be fused.
    """
    listing, labels = open_data(root, progress or no_progress)
    return index_labels(listing, labels, classes, split_lists, seed, progress or no_progress, sequences=sequences)


def index_labels(
    listing: Listing,
    labels: LabelSet | None,
    classes: Sequence[str] | None,
    split_lists: Mapping[str, Path] | None,
    seed: int,
    progress: Progress,
    *,
    sequences: bool = False,
) -> DataIndex[LabelledImage]:
    """`read_detection_data` for a folder that is already open. It empties `labels` as it goes, to spare memory."""
    if labels is None:
        causes = ''.join(f'\n{cause}' for cause in [*listing.report.problems, *listing.report.notes][:5])
        raise UserError(
            f'{listing.root} has {len(listing.images) or "no"} images and no Pascal VOC, YOLO, COCO or LabelMe labels '
            f'that can be read. Give the folder that holds both the images and their labels.{causes}'
        )
    names = settle_classes(labels, classes, listing.root)
    given, assignment, frames, frame_counts = split_labelled(
        listing, labels, names, split_lists, seed, progress, sequences=sequences
    )
    fitter = BoxFitter(names)
    splits: dict[str, list[LabelledImage]] = defaultdict(list)
    left_out: dict[str, list[LabelledImage]] = defaultdict(list)

    def as_stated(image: Path, stated: ImageLabels | None) -> LabelledImage:
        listing.report.problems.extend(stated.problems if stated else ())
        return LabelledImage(image, 0, 0, tuple(box for box in (stated.boxes if stated else ()) if box.label in names))

    for split, images in assignment.removed.items():
        left_out[split] += [as_stated(image, labels.by_image.get(image)) for image in images]
    for split, images in assignment.kept.items():
        for image in images:
            facts, stated = assignment.facts[image], labels.by_image.pop(image, None)
            boxes = fitter.fit(stated, image, facts) if stated else ()
            if stated and stated.problems:
                left_out[split].append(as_stated(image, stated))
            else:
                splits[split].append(LabelledImage(image, facts.width, facts.height, boxes))
    for stated in labels.without_image:
        name = (stated.stated_name or '') if labels.format == 'coco' else stated.file.stem
        home = given.missing.get(stem_of(name)) or stated.split or split_of_folder(stated.file.parent, listing.root)
        left_out[home if home in SPLITS else 'train'].append(as_stated(stated.file.parent / name, stated))
    fitter.tell(listing.report)
    index = make_index(listing, labels.format, assignment, splits, left_out, names)
    index.sequences, index.frame_counts = frames, frame_counts
    return index
