"""A folder of images with masks or polygons, read as it lies."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mine_mm.data.index import DataIndex, make_index
from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.labels.classes import settle_classes
from mine_mm.data.labels.discovery import open_data
from mine_mm.data.labels.matching import match_images
from mine_mm.data.listing import Listing, existing, list_folder
from mine_mm.data.lookup import stem_of
from mine_mm.data.masks.agreement import hold_against_outlines, hold_against_shapes, outlines_beside
from mine_mm.data.masks.files import split_masks, untagged
from mine_mm.data.masks.legend import settle_legend
from mine_mm.data.masks.pixels import MaskFacts, inspect_mask
from mine_mm.data.masks.polygons import read_shapes
from mine_mm.data.polygon_data import index_outlines
from mine_mm.data.records import MaskedImage, Problem, Progress, Report, list_problems, no_progress
from mine_mm.data.splits.labelled import split_masked
from mine_mm.errors import UserError


def read_segmentation_data(
    root: Path,
    *,
    classes: Sequence[str] | None = None,
    split_lists: Mapping[str, Path] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> DataIndex[MaskedImage]:
    """Find the masks, classes and splits of a folder. The arguments are those of `read_detection_data`.

    Where the data names no classes, `classes` names them all, in order.
    """
    root, progress = existing(root), progress or no_progress
    if root.is_dir() and has_masks(listing := list_folder(root)):
        return index_masks(listing, classes, split_lists, seed, progress)
    listing, labels = open_data(root, progress, outlines=True)
    if labels and any(each.outlines for each in labels):
        return index_outlines(listing, labels, classes, split_lists, seed, progress)
    problems = listing.report.problems + [problem for each in labels or () for problem in each.problems]
    if problems and not (labels and labels.format == 'labelme'):
        raise UserError(f'No mask or polygon can be read. {list_problems(root, problems)}')
    return index_masks(dataclasses.replace(listing, report=Report()), classes, split_lists, seed, progress)


def has_masks(listing: Listing) -> bool:
    """Whether some photo has a mask image of its name."""
    photos, masks = split_masks(listing)
    return not {stem_of(photo.name) for photo in photos}.isdisjoint(map(untagged, masks))


def match_masks(listing: Listing) -> tuple[Listing, LabelSet]:
    """The listing without its masks, and each photo's mask. A LabelMe file counts where there is no mask image."""
    photos, masks = split_masks(listing)
    listing = dataclasses.replace(listing, files=listing.files | {'image': photos})
    labels = match_images('masks', [ImageLabels(mask, untagged(mask)) for mask in masks], listing)
    stems = {stem_of(photo.name) for photo in photos if photo not in labels.by_image}
    drawings = [ImageLabels(file) for file in listing.files['json'] if stem_of(file.stem) in stems]
    labels.by_image = match_images('labelme', drawings, listing).by_image | labels.by_image
    return listing, labels


def index_masks(
    listing: Listing,
    classes: Sequence[str] | None,
    split_lists: Mapping[str, Path] | None,
    seed: int,
    progress: Progress,
) -> DataIndex[MaskedImage]:
    """`read_segmentation_data` for a folder that is already listed."""
    listing, labels = match_masks(listing)
    report = listing.report
    if not labels.by_image:
        raise UserError(
            f'{listing.root} has {len(listing.images) or "no"} images, and no masks of the same names and no polygons. '
            'Keep masks in a folder called masks, labels or annotations, or tag them, as in 0001_mask.png.'
        )
    facts: dict[Path, MaskFacts] = {}
    skipped: list[str] = []
    for each in progress(list(labels.by_image.values()), 'Reading masks'):
        if each.file.suffix.lower() == '.json':
            read_shapes(each, skipped)
        else:
            with each.reading():
                facts[each.file] = inspect_mask(each.file)
                each.stated_size = facts[each.file].size
    report.note(skipped, 'Points and lines have no area, so they are not drawn')
    shown = hold_against_shapes(listing, labels, facts, progress)
    if facts and not shown and (beside := outlines_beside(listing, progress)):
        if (agreed := hold_against_outlines(listing, labels, facts, beside[1], progress)) is None:
            beside[0].report.notes.append('Masks and polygons disagree on the classes, so the polygons are read.')
            return index_outlines(*beside, classes, split_lists, seed, progress)
        shown = agreed
    drawn = settle_classes(labels, None, listing.root)
    legend, own_colours = settle_legend(listing, facts, drawn, classes, shown)
    if len(legend.classes) < 2 and not (report.problems or any(each.problems for each in labels)):
        raise UserError(
            f'The masks of {listing.root} show only one class. Check that they were saved with their labels.'
        )

    assignment = split_masked(listing, labels, split_lists, seed, progress)
    report.problems += [problem for each in labels for problem in each.problems]
    broken = {problem.file for problem in report.problems}
    splits: dict[str, list[MaskedImage]] = defaultdict(list)
    left_out = defaultdict(
        list, {s: [MaskedImage(i, 0, 0, i) for i in images] for s, images in assignment.removed.items()}
    )
    for split, images in assignment.kept.items():
        for image in images:
            size, stated = assignment.facts[image][:2], labels.by_image[image]
            if wrong := stated.stated_size not in (None, size) and stated.stated_size:
                message = f'is {wrong[0]:g}x{wrong[1]:g}, but {image} is {size[0]}x{size[1]}. Make them the same size.'
                report.problems.append(Problem(stated.file, None, message))
            is_sound = not (wrong or stated.problems or stated.file in broken)
            (splits if is_sound else left_out)[split].append(
                MaskedImage(image, *size, stated.file, colours=own_colours.get(stated.file))
            )
    index = make_index(listing, 'masks', assignment, splits, left_out, legend.classes)
    index.legend = legend
    return index
