"""A folder of images with Pascal VOC, YOLO, COCO or LabelMe boxes, read as it lies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.labels.classes import settle_classes
from mine_mm.data.labels.discovery import open_data
from mine_mm.data.labels.fitting import BoxFitter
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import ImageFinder, stem_of
from mine_mm.data.naming import SPLITS, split_of_folder, words
from mine_mm.data.records import DataIndex, LabelledImage, Progress, no_progress
from mine_mm.data.split_sources import Claims, claim_splits
from mine_mm.data.splits import divide, make_index
from mine_mm.errors import UserError

_NOT_PHOTOS = frozenset({'mask', 'masks', 'vis', 'visualization', 'visualisation'})


def read_detection_data(
    root: Path,
    *,
    classes: Sequence[str] | None = None,
    split_lists: Mapping[str, Path] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> DataIndex[LabelledImage]:
    """Find the format, classes and splits of a folder, `data.yaml` or COCO file, and check every file.

    `classes` picks some classes, in that order; images are kept whatever boxes remain. `split_lists` replaces the
    splits that it names. `seed` settles a validation split that has to be made. A broken file raises nothing: it is in
    `problems`, and its image is not in `splits`.
    """
    listing, labels = open_data(root, progress or no_progress)
    return index_labels(listing, labels, classes, split_lists, seed, progress or no_progress)


def index_labels(
    listing: Listing,
    labels: LabelSet | None,
    classes: Sequence[str] | None,
    split_lists: Mapping[str, Path] | None,
    seed: int,
    progress: Progress,
) -> DataIndex[LabelledImage]:
    """`read_detection_data` for a folder that is already open. It empties `labels` as it goes, to spare memory."""
    if labels is None:
        causes = ''.join(f'\n{cause}' for cause in [*listing.report.problems, *listing.report.notes][:5])
        raise UserError(
            f'{listing.root} has {len(listing.images) or "no"} images and no Pascal VOC, YOLO, COCO or LabelMe labels '
            f'that can be read. Give the folder that holds both the images and their labels.{causes}'
        )
    names = settle_classes(labels, classes, listing.root)
    claims = claim_labelled(listing, labels, split_lists)
    division = divide(claims, listing, seed, progress)
    fitter = BoxFitter(names)
    splits: dict[str, list[LabelledImage]] = defaultdict(list)
    left_out: dict[str, list[LabelledImage]] = defaultdict(list)

    def as_stated(image: Path, stated: ImageLabels | None) -> LabelledImage:
        listing.report.problems.extend(stated.problems if stated else ())
        return LabelledImage(image, 0, 0, tuple(box for box in (stated.boxes if stated else ()) if box.label in names))

    for split, images in division.removed.items():
        left_out[split] += [as_stated(image, labels.by_image.get(image)) for image in images]
    for split, images in division.kept.items():
        for image in images:
            facts, stated = division.facts[image], labels.by_image.pop(image, None)
            boxes = fitter.fit(stated, image, facts) if stated else ()
            if stated and stated.problems:
                left_out[split].append(as_stated(image, stated))
            else:
                splits[split].append(LabelledImage(image, facts.width, facts.height, boxes))
    for stated in labels.without_image:
        name = (stated.stated_name or '') if labels.format == 'coco' else stated.file.stem
        home = claims.missing.get(stem_of(name)) or stated.split or split_of_folder(stated.file.parent, listing.root)
        left_out[home if home in SPLITS else 'train'].append(as_stated(stated.file.parent / name, stated))
    fitter.tell(listing.report)
    return make_index(listing, labels.format, division, splits, left_out, names)


def claim_labelled(listing: Listing, labels: LabelSet, split_lists: Mapping[str, Path] | None) -> Claims:
    """The splits of a labelled folder.

    An image without labels is a negative where the user has evidently been over it: a list names it, or its split or
    its folder has labels. A COCO file lists its negatives itself.
    """
    finder = ImageFinder(listing.root, listing.images)
    claims = claim_splits(listing, listing.images, finder, split_lists, labels.stated_splits)
    labelled = labels.by_image.keys()
    usable = set(labelled)
    if labels.format != 'coco':
        folders = {image.parent for image in labelled}
        usable.update(claims.listed, (image for image in listing.images if image.parent in folders))
        for images in claims.splits.values():
            if not labelled.isdisjoint(images):
                usable.update(image for image in images - usable if _NOT_PHOTOS.isdisjoint(words(image.parent.name)))
    claims.splits = {
        split: images & usable for split, images in claims.splits.items() if images & usable or split in claims.named
    }
    claims.add_rest(usable, listing)
    claimed = set().union(*claims.splits.values())
    listing.report.note(claimed - labelled, 'Images without a label file are taken to show no objects')
    unused = [image for image in listing.images if image not in usable]
    where = 'that no COCO file lists' if labels.format == 'coco' else 'in folders without any labels'
    listing.report.note(unused, f'Images {where} are not used')
    return claims
