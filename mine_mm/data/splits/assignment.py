"""Splits that share no image: settling what was claimed, making a validation split, and recording the result."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mine_mm.data.images import ImageFacts, inspect_image
from mine_mm.data.listing import Listing
from mine_mm.data.naming import SPLITS
from mine_mm.data.records import BadFile, DataIndex, ImagePair, LabelledImage, MaskedImage, Problem, Progress, Report
from mine_mm.data.splits.holdout import Choice, relative_name, stills_choice
from mine_mm.data.splits.sources import Claims


@dataclass
class Division:
    """Images by split, in a fixed order. `removed` could not be read or belong elsewhere; `facts` has all that read."""

    kept: dict[str, list[Path]]
    removed: dict[str, list[Path]]
    facts: dict[Path, ImageFacts]
    was_made: bool


def inspect_images(images: Iterable[Path], report: Report, progress: Progress) -> dict[Path, ImageFacts]:
    """The facts of the images that are whole; the others are reported."""
    facts = {}
    for image in progress(sorted(images, key=str), 'Checking images'):
        try:
            facts[image] = inspect_image(image)
        except BadFile as error:
            report.problems.append(error.problem)
    return facts


def divide(
    claims: Claims,
    listing: Listing,
    seed: int,
    progress: Progress,
    choose: Choice | None = None,
    *,
    facts: dict[Path, ImageFacts] | None = None,
) -> Division:
    """Check the claimed images, keep each in one split, and take a validation split from `train` if there is none.

    `facts` are those of the sound images, where the caller has checked them already.
    """
    report = listing.report
    if facts is None:
        facts = inspect_images(set().union(*claims.splits.values()), report, progress)
    contents = _contents(facts)
    splits = {split: claims.splits[split] & facts.keys() for split in SPLITS if split in claims.splits}
    _drop_repeated_splits(splits, claims.named, contents, report)
    removed = {split: claims.splits[split] - facts.keys() for split in splits}
    _separate(splits, removed, claims.named, contents, report)
    was_made = False
    if splits.get('train') and not splits.get('val') and not ('val' in claims.named and not claims.splits['val']):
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
    return Division(kept, lost, facts, was_made)


def make_index[Record: (LabelledImage, MaskedImage, ImagePair)](
    listing: Listing,
    format: str,
    division: Division,
    splits: Mapping[str, list[Record]],
    left_out: Mapping[str, list[Record]],
    classes: tuple[str, ...] = (),
) -> DataIndex[Record]:
    """The result of reading, without empty splits, and with its problems in the order of files and lines."""
    report = listing.report
    return DataIndex(
        root=listing.root,
        format=format,
        splits={split: splits[split] for split in SPLITS if splits.get(split)},
        classes=classes,
        split_was_made=division.was_made,
        problems=sorted(set(report.problems), key=lambda problem: (str(problem.file), problem.line or 0, problem[2])),
        notes=report.notes,
        overlaps=report.overlaps,
        left_out={split: left_out[split] for split in SPLITS if left_out.get(split)},
    )


def write_split_lists(index: DataIndex, folder: Path) -> dict[str, Path]:
    """Write `folder/<split>.txt`, relative to the data root. As `split_lists`, they bring the same splits back.

    All three are written: an empty list says that there is no such split, so that none is found or made.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lists = {split: folder / f'{split}.txt' for split in SPLITS}
    for split, file in lists.items():
        names = (relative_name(record.image, index.root) for record in index.splits.get(split, []))
        file.write_text(''.join(f'{name}\n' for name in names), encoding='utf-8', errors='surrogateescape')
    return lists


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
