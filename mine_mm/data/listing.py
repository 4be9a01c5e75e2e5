"""One walk through a data folder."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from mine_mm.data.images import IMAGE_SUFFIXES
from mine_mm.data.records import Problem, Report
from mine_mm.errors import UserError

_SKIPPED_FOLDERS = frozenset(
    {'__macosx', '@eadir', '$recycle.bin', 'system volume information', 'work_dirs'} | {'segmentationobject'}
)
VIDEO_SUFFIXES = frozenset(
    {'.mp4', '.m4v', '.mov', '.avi', '.mkv', '.webm', '.flv', '.wmv', '.asf', '.mpg', '.mpeg', '.ts', '.mts', '.3gp'}
    | {'.h264', '.264', '.h265', '.hevc', '.dav', '.mjpeg'}
)
_KINDS = {
    **dict.fromkeys(VIDEO_SUFFIXES, 'video'),
    **dict.fromkeys(IMAGE_SUFFIXES, 'image'),
    **dict.fromkeys(['.heic', '.heif', '.avif', '.gif', '.dng', '.ppm', '.pgm', '.jp2'], 'other image'),
    **{f'.{kind}': kind for kind in ('txt', 'names', 'xml', 'json', 'jsonl', 'yaml', 'csv')},
    '.yml': 'yaml',
}


@dataclass
class Listing:
    """The files that may matter, by kind, as absolute paths in a fixed order. Hidden files and litter are not."""

    root: Path
    report: Report = field(default_factory=Report)
    files: dict[str, list[Path]] = field(default_factory=lambda: {kind: [] for kind in (*_KINDS.values(), 'mask')})
    _folders: set[Path] = field(default_factory=set)

    @property
    def images(self) -> list[Path]:
        return self.files['image']

    def forget(self, *, but: Callable[[Path], bool]) -> None:
        """Drop the files listed so far, for data that turns out to lie elsewhere."""
        self.files = {kind: list(filter(but, files)) for kind, files in self.files.items()}
        self._folders.clear()

    def add(self, folder: Path, above: tuple[Path, ...] = ()) -> None:
        """Walk `folder`, following links except those that lead back up."""
        real = folder.resolve()
        if folder in self._folders or any(outer.is_relative_to(real) for outer in above):
            return
        self._folders.add(folder)
        try:
            with os.scandir(folder) as scan:
                entries = sorted((entry.name, entry.is_dir()) for entry in scan if not entry.name.startswith('.'))
        except OSError as error:
            message = f'cannot be listed ({error.strerror}). Check its permissions.'
            self.report.problems.append(Problem(folder, None, message))
            return
        in_voc_masks = 'segmentationclass' in map(str.lower, folder.parts[len(self.root.parts) :])
        for name, is_folder in entries:
            if not is_folder:
                if kind := _KINDS.get(os.path.splitext(name)[1].lower()):
                    kind = 'mask' if kind == 'image' and in_voc_masks else kind
                    self.files[kind].append(folder / name)
            elif name.lower() not in _SKIPPED_FOLDERS:
                self.add(folder / name, (*above, real))


def existing(path: str | Path) -> Path:
    """The user's data path, made absolute without following links."""
    absolute = Path(os.path.abspath(os.path.expanduser(path)))
    if not os.path.exists(absolute):
        raise UserError(f'{absolute}: no such file or folder. Give the folder that holds the images and their labels.')
    return absolute


def list_folder(root: Path) -> Listing:
    listing = Listing(root)
    listing.add(root)
    listing.report.note(listing.files['other image'], 'Images of a type that is not read (save them as JPEG or PNG)')
    return listing
