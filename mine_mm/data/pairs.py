"""Images for an enhancer: degraded ones with their clean references, or a folder of images alone."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from mine_mm.data.images import inspect_images
from mine_mm.data.index import DataIndex, make_index
from mine_mm.data.labels.base import LabelSet
from mine_mm.data.labels.discovery import open_data
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import ImageFinder
from mine_mm.data.naming import CLEAN_WORDS, DEGRADED_WORDS, IMAGE_WORDS, fold, split_named, without_words, words
from mine_mm.data.records import ImagePair, Problem, Progress, no_progress
from mine_mm.data.segmentation import has_masks, match_masks
from mine_mm.data.splits.assignment import assign_splits
from mine_mm.data.splits.holdout import stills_choice
from mine_mm.data.splits.labelled import split_labelled, split_masked
from mine_mm.data.splits.sources import read_given_splits
from mine_mm.errors import UserError

_SIDE_WORDS = DEGRADED_WORDS | CLEAN_WORDS
_SIDE_IN_STEM = re.compile(rf'[ _-]?(?<![a-z])({"|".join(sorted(_SIDE_WORDS))})(?![a-z])')


def read_image_data(
    root: Path, *, split_lists: Mapping[str, Path] | None = None, seed: int = 0, progress: Progress | None = None
) -> DataIndex[ImagePair]:
    """Read pairs (format `pairs`) or images alone (`images`); the arguments are those of `read_detection_data`.

    A folder with boxes or masks is read as images alone, in the splits that their model gets with the same seed.
    """
    listing, labels = open_data(root, progress or no_progress)
    return index_images(listing, labels, split_lists, seed, progress or no_progress)


def index_images(
    listing: Listing, labels: LabelSet | None, split_lists: Mapping[str, Path] | None, seed: int, progress: Progress
) -> DataIndex[ImagePair]:
    """`read_image_data` for a folder that is already open."""
    if not listing.images:
        raise UserError(f'{listing.root} has no JPEG, PNG, BMP, TIFF or WebP images. Give the folder that holds them.')
    candidates = {} if labels else find_pairs(listing)
    references = {image: found[0] for image, found in candidates.items() if len(found) == 1}
    if labels:
        assignment = split_labelled(listing, labels, None, split_lists, seed, progress, sequences=False).assignment
    elif not candidates and has_masks(listing):
        assignment = split_masked(*match_masks(listing), split_lists, seed, progress)
    else:
        images = list(candidates) or listing.images
        finder = ImageFinder(listing.root, images, _scene if candidates else str)
        given = read_given_splits(listing, images, finder, split_lists)
        given.add_rest(images, listing)
        assignment = assign_splits(
            given, listing, seed, progress, stills_choice(listing, seed, progress, references=references)
        )
    wanted = {references[image] for image in assignment.facts if image in references}
    facts = inspect_images(wanted, listing.report, progress) if wanted else {}

    def is_sound(image: Path) -> bool:
        if image not in references:
            found = candidates[image]
            fault = f'may have {found[0]} or {found[1]} as its reference' if found else 'has no reference of its name'
            message = f'{fault}. Give it exactly one, or remove it.'
        elif (reference := facts.get(references[image])) is None:
            return False
        elif (size := assignment.facts[image][:2]) != reference[:2]:
            sizes = f'is {size[0]}x{size[1]}, but {references[image]} is {reference.width}x{reference.height}'
            message = f'{sizes}. Make them the same size.'
        else:
            return True
        listing.report.problems.append(Problem(image, None, message))
        return False

    splits: dict[str, list[ImagePair]] = defaultdict(list)
    left_out: dict[str, list[ImagePair]] = defaultdict(list)
    for split, images in assignment.removed.items():
        left_out[split] += [ImagePair(image, references.get(image)) for image in images]
    for split, images in assignment.kept.items():
        for image in images:
            group = splits if not candidates or is_sound(image) else left_out
            group[split].append(ImagePair(image, references.get(image)))
    return make_index(listing, 'pairs' if candidates else 'images', assignment, splits, left_out)


def find_pairs(listing: Listing) -> dict[Path, list[Path]]:
    """The possible references of each degraded image, or nothing if the folder does not have both sides."""
    sides = {folder: _side(folder, listing.root) for folder in {image.parent for image in listing.images}}
    degraded = [image for image in listing.images if sides[image.parent] == 'degraded']
    clean = defaultdict(list)
    for image in listing.images:
        if sides[image.parent] == 'clean':
            clean[_key(image)].append(image)
    if not degraded or not clean:
        return {}
    keys = {image: _key(image) for image in degraded}
    taken = clean.keys() & keys.values()
    pairs = {}
    for image, (place, scene) in keys.items():
        # `4_1` and `4_2` are two degrees of scene `4`, unless `4` is the reference of a namesake.
        shorter = [(place, scene[: cut.start()]) for cut in re.finditer('[_-]', scene)][::-1]
        options = [(place, scene), *(key for key in shorter if key not in taken)]
        pairs[image] = next((clean[key] for key in options if key in clean), [])
    paired = set(pairs).union(*pairs.values())
    listing.report.note([image for image in listing.images if image not in paired], 'Images in no pair are not used')
    return pairs


def _side(folder: Path, root: Path) -> str | None:
    """Which half of the pairs a folder such as `low`, `train_GT` or `hazy_images/val` holds."""
    for part in reversed(folder.parts[len(root.parts) :]):
        telling = {
            word for word in words(part) if word not in IMAGE_WORDS and word != 'light' and not split_named(word)
        }
        if telling and telling <= DEGRADED_WORDS:
            return 'degraded'
        if telling and telling <= CLEAN_WORDS:
            return 'clean'
    return None


def _key(image: Path) -> tuple[tuple[str, ...], str]:
    return without_words(image.parent, _SIDE_WORDS | IMAGE_WORDS | {'light'}), _scene(fold(image.stem))


def _scene(stem: str) -> str:
    """What `05_hazy` and `05_gt`, or `low001` and `normal001`, have in common."""
    return _SIDE_IN_STEM.sub('', stem).strip(' _-')
