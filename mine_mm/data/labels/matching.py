"""Which image a label file belongs to, in the formats that have a file for each image."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path

from mine_mm.data.labels.base import ImageLabels, LabelSet
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import as_uploaded, stem_of, why_not_found
from mine_mm.data.naming import IMAGE_WORDS, LABEL_WORDS, MASK_WORDS, fold, split_of_folder, without_words

_ROLE_WORDS = IMAGE_WORDS | LABEL_WORDS


def _beside(folder: Path) -> Hashable:
    return folder


def _mirrored(roles: frozenset[str], folder: Path) -> Hashable:
    return without_words(folder, roles)


def _same_folder_name(roles: frozenset[str], folder: Path) -> Hashable:
    return without_words(folder, roles)[-1:]


def _anywhere(folder: Path) -> Hashable:
    return None


def match_images(format: str, files: Sequence[ImageLabels], listing: Listing) -> LabelSet:
    """Match by the label file's own stem, nearest first. The last resort is the name inside, or before an upload."""
    listing.report.note([each.file for each in files if each.is_blank], 'Empty label files are taken as no objects')
    roles = _ROLE_WORDS | MASK_WORDS if format == 'masks' else _ROLE_WORDS
    matcher, mirrored = _Matcher(listing), partial(_mirrored, roles)
    waiting = matcher.match(matcher.match(files, _beside), mirrored)
    # Once a folder's place is known, its other files must not take a namesake from another camera or split.
    placed = {labels.file.parent for labels in matcher.by_image.values()}
    loose = [labels for labels in waiting if labels.file.parent not in placed]
    waiting = [labels for labels in waiting if labels.file.parent in placed]
    waiting += matcher.match(matcher.match(loose, partial(_same_folder_name, roles)), _anywhere)
    for labels in matcher.match(waiting, mirrored, by_stated_name=True):
        matcher.refuse(labels, why_not_found(f'{labels.file.stem}.*', []))
    return LabelSet(format, matcher.by_image, matcher.refused)


class _Matcher:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.by_image: dict[Path, ImageLabels] = {}
        self.refused: list[ImageLabels] = []

    def refuse(self, labels: ImageLabels, message: str) -> None:
        labels.complain(None, message)
        self.refused.append(labels)

    def match(
        self, files: Sequence[ImageLabels], place: Callable[[Path], Hashable], *, by_stated_name: bool = False
    ) -> list[ImageLabels]:
        """Give each file the free image with its stem and an equal `place`. Returns the files that got none."""
        if not files:
            return []
        free = defaultdict(list)
        for image in self.listing.images:
            if image not in self.by_image:
                free[place(image.parent), stem_of(image.name)].append(image)
        waiting = []
        for labels in files:
            stem = stem_of(as_uploaded(labels.stated_name or labels.file.stem) if by_stated_name else labels.file.stem)
            found = self._narrow(labels, free.get((place(labels.file.parent), stem), []))
            if not found:
                waiting.append(labels)
            elif len(found) > 1:
                self.refuse(labels, f'may belong to {found[0]} or to {found[1]}. Rename or remove one image.')
                self._withhold(found, labels)
            elif (first := self.by_image.setdefault(found[0], labels)) is not labels:
                self.refuse(labels, f'labels {found[0]}, as {first.file} does. Remove one of the two.')
                first.complain(None, f'labels {found[0]}, as {labels.file} does. Remove one of the two.')
        return waiting

    def _withhold(self, images: Iterable[Path], labels: ImageLabels) -> None:
        """An image whose labels are in doubt must not pass for one without objects."""
        for image in images:
            self.by_image.setdefault(image, ImageLabels(labels.file, problems=labels.problems))

    def _narrow(self, labels: ImageLabels, images: list[Path]) -> list[Path]:
        root = self.listing.root
        if split := split_of_folder(labels.file.parent, root):
            images = [image for image in images if split_of_folder(image.parent, root) in (split, None)]
        if len(images) < 2:
            return images
        images = [image for image in images if image.stem == labels.file.stem] or images
        named = [image for image in images if fold(labels.stated_name or labels.file.stem).endswith(fold(image.name))]
        return named or images
