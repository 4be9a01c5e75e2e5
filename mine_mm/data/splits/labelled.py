"""The splits of a labelled folder, and which of its unlabelled images are negatives."""

from collections.abc import Collection, Hashable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mine_mm.data.images import inspect_images
from mine_mm.data.labels.base import LabelSet
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import ImageFinder
from mine_mm.data.naming import PREVIEW_WORDS, words
from mine_mm.data.records import Problem, Progress
from mine_mm.data.splits.assignment import SplitAssignment, assign_splits
from mine_mm.data.splits.holdout import VALIDATION_SHARE, choose_validation, stills_choice
from mine_mm.data.splits.sources import GivenSplits, read_given_splits
from mine_mm.data.video.sequences import Sequences, has_frames

_NOT_PHOTOS = PREVIEW_WORDS | {'mask', 'masks'}


class LabelledSplits(NamedTuple):
    """The last two are None unless the images are frames."""

    given: GivenSplits
    assignment: SplitAssignment
    sequences: Sequences | None
    frame_counts: dict[str, int] | None


def split_labelled(
    listing: Listing,
    labels: LabelSet,
    classes: Collection[str] | None,
    split_lists: Mapping[str, Path] | None,
    seed: int,
    progress: Progress,
    *,
    sequences: bool,
) -> LabelledSplits:
    """The images are frames if the folder says so. With `sequences` they must be, and must be fit to fuse."""
    finder = ImageFinder(listing.root, listing.images)
    given = read_given_splits(listing, listing.images, finder, split_lists, labels.stated_splits)
    if not (sequences or has_frames(listing)):
        usable = _usable_stills(listing, labels, given)
        _restrict(given, usable, labels, listing)
        where = 'that no COCO file lists' if labels.format == 'coco' else 'in folders without any labels'
        listing.report.note(set(listing.images) - usable, f'Images {where} are not used')
        choose = stills_choice(
            listing, seed, progress, with_boxes={i for i, each in labels.by_image.items() if each.boxes}
        )
        return LabelledSplits(given, assign_splits(given, listing, seed, progress, choose), None, None)

    used = _restrict(given, _usable_frames(listing, labels, given), labels, listing)
    frames = Sequences(listing, used)
    context = frames.places.keys() - used
    counts = dict(sequences=len({run.sequence for run in frames.runs}), negatives=len(used - labels.by_image.keys()))
    listing.report.note(context, 'Frames that are only context, and are neither learnt nor scored')
    to_fuse = sequences and not frames.fused
    facts = inspect_images(used | context if to_fuse else used, listing.report, progress)
    if to_fuse:
        frames.keep_fusable(used, facts, listing.report, progress)
    with_boxes = {
        image for image, each in labels.by_image.items() if any(not classes or box[0] in classes for box in each.boxes)
    }
    choose = partial(_choose_by_sequence, frames, with_boxes, listing, seed)
    sound = {image: facts[image] for image in used & frames.places.keys() & facts.keys()}
    assignment = assign_splits(given, listing, seed, progress, choose, facts=sound)
    return LabelledSplits(given, assignment, frames, counts | dict(context=len(context)))


def split_masked(
    listing: Listing, labels: LabelSet, split_lists: Mapping[str, Path] | None, seed: int, progress: Progress
) -> SplitAssignment:
    """The splits of the images that have a mask. No other image has a use, and one that a list names is a problem."""
    given = read_given_splits(
        listing, listing.images, ImageFinder(listing.root, listing.images), split_lists, image_set='segmentation'
    )
    message = 'is in a split list, and has no mask of its name. Add the mask, or take it off the list.'
    listing.report.problems += [Problem(image, None, message) for image in given.listed - labels.by_image.keys()]
    listing.report.note(
        set(listing.images) - given.listed - labels.by_image.keys(), 'Images without a mask are not used'
    )
    _restrict(given, set(labels.by_image), labels, listing)
    return assign_splits(given, listing, seed, progress)


def _is_photo(image: Path) -> bool:
    return _NOT_PHOTOS.isdisjoint(words(image.parent.name))


def _usable_stills(listing: Listing, labels: LabelSet, given: GivenSplits) -> set[Path]:
    """An image without labels is a negative where the user has evidently been over it.

    That is, a list names it, or its split or its folder has labels. A COCO file lists its negatives itself.
    """
    labelled = labels.by_image.keys()
    usable = set(labelled)
    if labels.format != 'coco':
        folders = {image.parent for image in labelled}
        usable.update(given.listed, (image for image in listing.images if image.parent in folders))
        for images in given.splits.values():
            if not labelled.isdisjoint(images):
                usable.update(filter(_is_photo, images - usable))
    return usable


def _usable_frames(listing: Listing, labels: LabelSet, given: GivenSplits) -> set[Path]:
    """People label only some frames. Another is a negative if a list names it, or if its folder has no labels."""
    folders = {image.parent for image in labels.by_image}
    clear = (image for image in listing.images if image.parent not in folders and _is_photo(image))
    return {*labels.by_image, *given.listed, *clear}


def _restrict(given: GivenSplits, usable: set[Path], labels: LabelSet, listing: Listing) -> set[Path]:
    """Leave only usable images in the splits, and give them all."""
    given.splits = {
        split: images & usable for split, images in given.splits.items() if images & usable or split in given.named
    }
    given.add_rest(usable, listing)
    used = set().union(*given.splits.values())
    listing.report.note(used - labels.by_image.keys(), 'Images without a label file are taken to show no objects')
    return used


def _choose_by_sequence(
    frames: Sequences,
    with_boxes: set[Path],
    listing: Listing,
    seed: int,
    images: set[Path],
    contents: Mapping[Path, Hashable],
) -> set[Path]:
    """A fifth of the sequences that have boxes, and of those that have none, so that both sides get both kinds."""
    sequence_of = {image: frames.places[image][0].sequence for image in images}
    eventful = {sequence_of[image] for image in images & with_boxes}
    marked = {image for image in images if sequence_of[image] in eventful}
    chosen, clear = (
        choose_validation(sequence_of, listing.root, seed, part, contents) for part in (marked, images - marked)
    )
    if not chosen and len(marked) > 1:
        listing.report.notes.append(
            'Only one sequence has boxes, so its end is the validation split. That flatters a model: add other scenes.'
        )
        ordered = [frame for run in frames.runs for frame in run.frames if frame in marked]
        boxed = [i for i, frame in enumerate(ordered) if frame in with_boxes]
        chosen = set(ordered[max(boxed[-max(round(len(boxed) * VALIDATION_SHARE), 1)], 1) :])
    return chosen | clear
