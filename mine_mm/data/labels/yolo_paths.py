"""Where the splits of a `data.yaml` lie. What it names is read if it exists, and else what it must have meant."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from mine_mm.data.listing import Listing
from mine_mm.data.lookup import has_image_suffix
from mine_mm.data.naming import split_named
from mine_mm.data.text import MAX_LIST_BYTES, read_lines

_IMAGE_FOLDERS = ('images', 'JPEGImages')


def locate_splits(
    file: Path, path: object, entries: Sequence[tuple[str, str]], listing: Listing, *, keep: Callable[[Path], bool]
) -> dict[str, list[Path]]:
    """The folders and lists of each split, from (split, entry) pairs. What lies outside is added to `listing`.

    Where `path` leads away from the file, the files beside it are another data set's, except those to `keep`.
    """
    stated = _base(file, path, [entry for _, entry in entries])
    base = stated or file.parent
    if path and not stated and not all(os.path.isabs(entry) for _, entry in entries):
        listing.report.notes.append(f'"path" in {file} leads to no data, so the splits are looked for beside the file.')
    splits: dict[str, list[Path]] = {}
    for split, entry in entries:
        if source := _locate(entry, base):
            splits.setdefault(split, []).append(source)
        else:
            listing.report.notes.append(f'{file} gives "{entry}" for {split}, which does not exist.')
    sources = [source for some in splits.values() for source in some]
    if not file.is_relative_to(base):
        listing.forget(but=lambda each: keep(each) and each.parent == file.parent)
        listing.add(base)
        listing.report.notes.append(f'The data is read from {base}, as "path" in {file} says.')
    listed = listing.root if file.is_relative_to(base) else base
    folders = {folder for source in sources for folder in _folders_of(source, base, listed)}
    outside = sorted(folder for folder in folders if not folder.is_relative_to(listed))
    listing.report.note(outside, f'Folders outside {listed} are read, as the YAML file asks')
    for folder in outside:
        listing.add(folder)
        for name in _IMAGE_FOLDERS:
            before, found, after = f'{folder.as_posix()}/'.rpartition(f'/{name}/')
            if found and os.path.isdir(labels := f'{before}/labels/{after}'):
                listing.add(Path(labels))
    return splits


def _joined(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(os.path.join(folder, os.path.expanduser(name.replace('\\', '/')))))


def _first_existing(paths: Iterable[Path]) -> Path | None:
    return next(filter(os.path.exists, paths), None)


def _base(file: Path, path: object, entries: Sequence[str]) -> Path | None:
    """The folder that `path` names, if some entry is there. Ultralytics starts at the working folder or `datasets`."""
    if isinstance(path, str) and path.isprintable():
        starts = (file.parent, file.parent.parent, Path.cwd())
        for base in (_joined(start / inner, path) for inner in ('', 'datasets') for start in starts):
            if os.path.isdir(base) and any(_locate(e, base) for e in entries if not os.path.isabs(e)):
                return file.parent if base.samefile(file.parent) else base
    return None


def _locate(entry: str, base: Path) -> Path | None:
    """As written, then by ever shorter endings: these files are seldom right after a move."""
    parts = [part for part in entry.replace('\\', '/').split('/') if part not in ('', '.', '..')]
    tries = [entry]
    for start in range(len(parts)):
        if start and split_named(parts[start - 1]):  # `valid/images` is not `images`
            break
        tries.append('/'.join(parts[start:]))
    return _first_existing(_joined(base, attempt) for attempt in tries) if '\0' not in entry else None


def _folders_of(source: Path, base: Path, listed: Path) -> Iterator[Path]:
    """The folder itself, or those in which a list's images are. Failing that, the list's own."""
    if source.is_dir() or has_image_suffix(source.name):
        yield source if source.is_dir() else source.parent
        return
    lines = (line.strip('"').replace('\\', '/') for line in read_lines(source, MAX_LIST_BYTES, 'surrogateescape'))
    examples = {os.path.dirname(line): line for line in lines if has_image_suffix(line) and '\0' not in line}
    found = [_first_existing(_joined(start, line) for start in (source.parent, base)) for line in examples.values()]
    yield from (image.parent for image in found if image)
    if not any(found) and not listed.is_relative_to(source.parent):
        yield source.parent
