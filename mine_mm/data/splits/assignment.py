"""Splits that share no image: each image goes to one, and a validation split is made if there is none."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mine_mm.data.images import ImageFacts, inspect_images
from mine_mm.data.listing import Listing
from mine_mm.data.naming import SPLITS
from mine_mm.data.records import Problem, Progress, Report
from mine_mm.data.splits.holdout import Choice, stills_choice
from mine_mm.data.splits.sources import GivenSplits


@dataclass
class SplitAssignment:
    """Images by split, in a fixed order. `removed` could not be read or belong elsewhere; `facts` has all that read."""

    kept: dict[str, list[Path]]
    removed: dict[str, list[Path]]
    facts: dict[Path, ImageFacts]
    was_made: bool


def assign_splits(
    given: GivenSplits,
    listing: Listing,
    seed: int,
    progress: Progress,
    choose: Choice | None = None,
    *,
    facts: dict[Path, ImageFacts] | None = None,
) -> SplitAssignment:
    """Check the given images, keep each in one split, and take a validation split from `train` if there is none.

    `facts` are those of the sound images, where the caller has checked them already.
    """
    report = listing.report
    if facts is None:
        facts = inspect_images(set().union(*given.splits.values()), report, progress)
    contents = _contents(facts)
    splits = {split: given.splits[split] & facts.keys() for split in SPLITS if split in given.splits}
    _drop_repeated_splits(splits, given.named, contents, report)
    removed = {split: given.splits[split] - facts.keys() for split in splits}
    _separate(splits, removed, given.named, contents, report)
    was_made = False
    if splits.get('train') and not splits.get('val') and not ('val' in given.named and not given.splits['val']):
        splits['val'] = (choose or stills_choice(listing, seed, progress))(splits['train'], contents)
        splits['train'] -= splits['val']
        was_made = bool(splits['val'])
        report.notes.append(
            f'There is no validation split, so one was made with seed {seed}: '
            f'{len(splits["train"]):,} for training and {len(splits["val"]):,} for validation.'
            if was_made
            else 'There is no validation split, and there are too few different images to make one.'
        )
    kept, lost = (
        {split: sorted(group[split], key=str) for split in SPLITS if group.get(split)} for group in (splits, removed)
    )
    return SplitAssignment(kept, lost, facts, was_made)


def _contents(facts: Mapping[Path, ImageFacts]) -> dict[Path, Hashable]:
    """A key that only byte-identical files share. Only those with equal fingerprints are read in full."""
    counts = Counter(fact.fingerprint for fact in facts.values())
    return {
        image: hashlib.sha256(image.read_bytes()).digest() if counts[fact.fingerprint] > 1 else fact.fingerprint
        for image, fact in facts.items()
    }


def _drop_repeated_splits(
    splits: dict[str, set[Path]], named: set[str], contents: Mapping[Path, Hashable], report: Report
) -> None:
    """Tools that insist on three splits get the same one twice."""
    seen: dict[frozenset[Hashable], str] = {}
    for split, images in sorted(splits.items(), key=lambda item: item[0] not in named):
        first = seen.setdefault(frozenset(contents[image] for image in images), split)
        if images and first != split:
            report.notes.append(f'The {split} split has the same images as the {first} split, and is not used.')
            del splits[split]


def _separate(
    splits: dict[str, set[Path]],
    removed: dict[str, set[Path]],
    named: set[str],
    contents: Mapping[Path, Hashable],
    report: Report,
) -> None:
    """An image stays in a split that a flag names before one that was found, then in test before val before train."""
    owners: dict[Hashable, tuple[str, Path]] = {}
    for split in sorted(splits, key=lambda split: (split not in named, -SPLITS.index(split))):
        moved = []
        for image in sorted(splits[split], key=str):
            owner, twin = owners.setdefault(contents[image], (split, image))
            if owner == split:
                continue
            splits[split].remove(image)
            if owner in named and split not in named and twin == image:
                moved.append(image)
                continue
            removed[split].add(image)
            copy = '' if twin == image else f' (as {twin})'
            message = f'appears in two splits, {split} and {owner}{copy}. It is used in {owner} only; remove one.'
            report.overlaps.append(Problem(image, None, message))
        report.note(moved, f'Images that a given list names are taken out of the {split} split')
    report.note({overlap.file for overlap in report.overlaps}, 'Images that appear in two splits are used in only one')
