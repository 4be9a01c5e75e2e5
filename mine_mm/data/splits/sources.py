"""The splits that the user has: named by flags, stated by the labels, in list files, or as folders."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mine_mm.data.listing import Listing
from mine_mm.data.lookup import ImageFinder, has_image_suffix, stem_of, why_not_found
from mine_mm.data.naming import SPLITS, fold, list_split, split_of_folder
from mine_mm.data.records import BadFile, Problem, printable
from mine_mm.data.text import MAX_LIST_BYTES, NOT_UTF8, read_lines
from mine_mm.errors import UserError

_PATIENCE = 10_000  # lines of a list


@dataclass
class GivenSplits:
    """The images that each split asks for, before any is opened. An image may be in several."""

    splits: dict[str, set[Path]] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)  # the splits given by flags
    listed: set[Path] = field(default_factory=set)  # the images that a list names one by one
    missing: dict[str, str] = field(default_factory=dict)  # the split of each stem that a list names in vain

    def add_rest(self, images: Iterable[Path], listing: Listing) -> None:
        """The images that no split asks for are for training, unless a training split exists."""
        rest = set(images).difference(*self.splits.values())
        if 'train' in self.splits:
            listing.report.note(rest, 'Images that no split names are not used')
        elif rest:
            self.splits['train'] = rest


def read_given_splits(
    listing: Listing,
    images: Collection[Path],
    finder: ImageFinder,
    split_lists: Mapping[str, Path] | None,
    stated: Mapping[str, Sequence[Path]] | None = None,
    *,
    image_set: str = 'main',
) -> GivenSplits:
    """Sort `images` into splits. `stated` gives the images, folders or list files that the labels put in each.

    `image_set` is the task's folder under VOC's `ImageSets`.
    """
    named = {split: [Path(file).absolute()] for split, file in (split_lists or {}).items()}
    if unknown := named.keys() - set(SPLITS):
        raise UserError(f'There is no split called {min(unknown)!r}. Use {", ".join(SPLITS)}.')
    given = GivenSplits(named=set(named))
    known = set(images)
    for split, sources in {**(stated or _find_lists(listing, known, image_set)), **named}.items():
        members = given.splits[split] = set()
        for source in sources:
            if source in known:
                members.add(source)
            elif split not in named and source.is_dir():
                members.update(image for image in images if image.parts[: len(source.parts)] == source.parts)
            else:
                members.update(_read_list(source, split, finder, given, listing))
    if 'trainval' in given.splits:
        given.splits.setdefault('train', given.splits.pop('trainval') - given.splits.get('val', set()))
    settled = set(given.splits)
    for image in known.difference(*given.splits.values()):
        by_folder = split_of_folder(image.parent, listing.root)
        if by_folder and by_folder not in settled:
            given.splits.setdefault(by_folder, set()).add(image)
    return given


def _find_lists(listing: Listing, images: Collection[Path], image_set: str) -> dict[str, list[Path]]:
    """The lists in the folder `image_set`, or else in `Main`, or else those nearest the root."""
    lists = {file: split for file in listing.files['txt'] if (split := list_split(file))}
    stems = {stem_of(image.name) for image in images} if lists else set()
    ranks = {
        file: (*(fold(file.parent.name) != name for name in (image_set, 'main')), len(file.parts))
        for file in lists
        if fold(file.stem) not in stems
    }
    found: dict[str, list[Path]] = {}
    best = min(ranks.values(), default=None)
    for file, rank in ranks.items():
        if rank == best and file.is_file() and file.stat().st_size:
            found.setdefault(lists[file], []).append(file)
    if 'train' in found:
        found.pop('trainval', None)
    return found


def _read_list(file: Path, split: str, finder: ImageFinder, given: GivenSplits, listing: Listing) -> set[Path]:
    members = set()
    # File names are bytes, and need not be UTF-8: an archive made on Chinese Windows unpacks to such names.
    for number, line in enumerate(read_lines(file, MAX_LIST_BYTES, 'surrogateescape'), 1):
        if not line:
            continue
        found = finder.find(line, file, split) or finder.find(line.strip('"'), file, split)
        if not found and has_image_suffix(first := line.split()[0]):  # `image.jpg label.xml`
            found = finder.find(first, file, split)
        if len(found) == 1:
            members.update(found)
        elif printable(line) != line:
            raise BadFile(file, number, NOT_UTF8)
        elif not line.startswith('#'):
            given.missing[stem_of(line)] = split
            listing.report.problems.append(Problem(file, number, why_not_found(line, found)))
            if not members and number >= _PATIENCE:
                raise BadFile(
                    file, None, f'its first {number:,} lines name no image in {listing.root}. Check both paths.'
                )
    given.listed.update(members)
    return members
