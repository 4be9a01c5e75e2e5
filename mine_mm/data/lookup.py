"""Finding the image that a list or a label file names, though the name was written on another machine."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from mine_mm.data.images import IMAGE_SUFFIXES
from mine_mm.data.naming import fold, split_of_folder

_UPLOAD_MARK = re.compile(r'^.*\?d=|(?<![^/=])[0-9a-f]{8}(-|__)(?=[^/]+$)')


def has_image_suffix(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in IMAGE_SUFFIXES


def unescaped(name: str) -> str:
    """A path of any system, with forward slashes and without the percent-encoding that web tools leave in it."""
    while '%' in name and (plain := unquote(name, errors='surrogateescape')) != name:
        name = plain
    return name.replace('\\', '/')


def as_uploaded(name: str) -> str:
    """The name that a file had before Label Studio put its own address or a random prefix before it."""
    return _UPLOAD_MARK.sub('', unescaped(name))


def stem_of(name: str) -> str:
    """The folded file name in a path of any system, less image suffixes. Other dots belong to the name."""
    name = unescaped(name).rpartition('/')[2]
    while has_image_suffix(name):
        name = name.rpartition('.')[0]
    return fold(name)


class ImageFinder:
    """Looks names up among `images`. Two stems are the same if `simplify` makes them so."""

    def __init__(self, root: Path, images: Sequence[Path], simplify: Callable[[str], str] = str) -> None:
        self._root = root
        self._simplify = simplify
        self._exact = {str(image): image for image in images}
        self._by_tail: dict[int, dict[tuple[str, ...], list[Path]]] = {}

    def find(self, name: str, written_in: Path, split: str | None) -> list[Path]:
        """The images that `name` may mean: one, none if it is missing, or several if nothing tells them apart."""
        name = name.replace('\\', '/')
        folder = os.path.dirname(written_in)
        for base in (folder, self._root, f'{folder}/images', f'{folder}/../images'):
            if image := self._exact.get(os.path.normpath(os.path.join(base, name))):
                return [image]
        found = self._by_ending(self._parts(name)) or self._by_ending(self._parts(as_uploaded(name)))
        preferences: tuple[Callable[[Path], int], ...] = (
            lambda image: split_of_folder(image.parent, self._root) == split,
            lambda image: len(os.path.commonpath([image, written_in])),
            lambda image: name.endswith(image.stem) or fold(name).endswith(fold(image.name)),
        )
        for preference in preferences:
            if len(found) > 1:
                scores = [preference(image) for image in found]
                best = max(scores)
                found = [image for image, score in zip(found, scores, strict=True) if score == best]
        return found

    def _by_ending(self, parts: tuple[str, ...]) -> list[Path]:
        for length in range(min(len(parts), self._depth), 0, -1):
            if found := self._tails(length).get(parts[-length:]):
                if length < len(parts) and parts[-length - 1] in self._folder_names:
                    # `camera1/7.jpg` is not `camera2/7.jpg`, when both cameras have a folder here.
                    return [image for image in found if len(image.parts) - length <= len(self._root.parts)]
                return found
        return []

    def _parts(self, name: str) -> tuple[str, ...]:
        *folders, file = unescaped(name).split('/')
        return *(fold(folder) for folder in folders if folder not in ('', '.', '..')), self._simplify(stem_of(file))

    def _tails(self, length: int) -> dict[tuple[str, ...], list[Path]]:
        if length not in self._by_tail:
            self._by_tail[length] = defaultdict(list)
            for image in self._exact.values():
                self._by_tail[length][self._parts('/'.join(image.parts[-length:]))[-length:]].append(image)
        return self._by_tail[length]

    @cached_property
    def _depth(self) -> int:
        inside, start = os.path.join(self._root, ''), len(self._root.parts)
        depths = (len(image.parts) - (start if name.startswith(inside) else 1) for name, image in self._exact.items())
        return max([1, *depths])

    @cached_property
    def _folder_names(self) -> set[str]:
        start = len(self._root.parts)
        return {fold(part) for parts in {image.parts[start:-1] for image in self._exact.values()} for part in parts}


def why_not_found(name: str, found: Sequence[Path]) -> str:
    """The message for a look-up that gave no image or several."""
    if found:
        return f'"{name}" may be {found[0]} or {found[1]}. Rename one, or give the full path.'
    return f'the image "{name[:200]}" is missing. Add it to the data folder, or remove what refers to it.'
