"""A YOLO data set's `data.yaml` and `classes.txt`."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from mine_mm.data.listing import Listing
from mine_mm.data.naming import SPLITS, fold, split_named
from mine_mm.data.records import BadFile
from mine_mm.data.text import MAX_SETTINGS_BYTES, read_bytes, read_lines
from mine_mm.errors import UserError

_USUAL_NAMES = ('data', 'dataset')


@dataclass
class YoloSettings:
    file: Path
    names: dict[int, str]
    splits: dict[str, list[Path]]
    has_keypoints: bool


def read_settings(listing: Listing, named: Path | None) -> YoloSettings | None:
    """Read the `named` YAML file or the folder's own, and add to `listing` what it points to outside the folder."""
    found = {named: _load(named)} if named else _find(listing)
    if not found:
        return None
    if len(found) > 1:
        files = ' and '.join(map(str, found))
        raise UserError(f'{listing.root} has several data set files, {files}. Give the one to use as the data path.')
    ((file, settings),) = found.items()
    splits: dict[str, list[Path]] = {}
    for key, value in settings.items():
        split = split_named(key)
        for entry in (value if isinstance(value, list) else [value]) if split in SPLITS else []:
            if not isinstance(entry, str) or entry in ('', 'null', '~'):
                continue
            if source := _locate(entry, file, settings.get('path')):
                splits.setdefault(str(split), []).append(source)
                _follow(source, listing)
            else:
                listing.report.notes.append(f'{file} gives "{entry}" for {split}, which does not exist.')
    return YoloSettings(file, _names(file, settings), splits, 'kpt_shape' in settings)


def is_class_list(file: Path) -> bool:
    return fold(file.name) in ('classes.txt', 'labels.txt', 'names.txt') or fold(file.suffix) == '.names'


def read_class_list(file: Path) -> dict[int, str]:
    lines = read_lines(file, MAX_SETTINGS_BYTES)
    names = {number: name for number, name in enumerate(lines) if name}
    if '' in lines[: len(names)]:
        raise BadFile(file, lines.index('') + 1, 'an empty line leaves the later class ids in doubt. Remove it.')
    return names


def _find(listing: Listing) -> dict[Path, dict[str, Any]]:
    """The YAML files nearest the root that name classes, `data.yaml` before others."""
    best, found = None, {}
    ranks = {file: (len(file.parts), fold(file.stem) not in _USUAL_NAMES) for file in listing.files['yaml']}
    for file in sorted(ranks, key=ranks.__getitem__):
        if best not in (None, ranks[file]):
            break
        try:
            settings = _load(file)
        except BadFile as error:
            if fold(file.stem) in _USUAL_NAMES:
                raise
            listing.report.notes.append(f'Not used: {error}')
            continue
        if 'names' in settings or ('train' in settings and fold(file.stem) in _USUAL_NAMES):
            best, found[file] = ranks[file], settings
    return found


def _load(file: Path) -> dict[str, Any]:
    try:
        # Every scalar stays text, so that classes called `no`, `on` or `007` keep their names.
        settings = yaml.load(read_bytes(file, MAX_SETTINGS_BYTES), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise BadFile(file, line, f'is not valid YAML ({error.problem}). Correct it.') from None
    except yaml.YAMLError:
        raise BadFile(file, None, 'is not UTF-8 text, or has control characters. Save it as UTF-8.') from None
    except RecursionError:
        raise BadFile(file, None, 'is nested too deeply to describe a data set. Correct it.') from None
    if not isinstance(settings, dict):
        raise BadFile(file, None, 'does not describe a data set. It needs lines such as "names: [person, helmet]".')
    return settings


def _names(file: Path, settings: dict[str, Any]) -> dict[int, str]:
    stated = settings.get('names', [])
    if isinstance(stated, list):
        stated = {str(number): name for number, name in enumerate(stated)}
    if not isinstance(stated, dict) or not all(
        key.isdecimal() and len(key) < 10 and isinstance(name, str) and name.strip() for key, name in stated.items()
    ):
        raise BadFile(file, None, '"names" is not a list of class names. Write it as "names: [person, helmet]".')
    count = settings.get('nc')
    if stated and isinstance(count, str) and count.isdecimal() and count.lstrip('0') != str(len(stated)):
        raise BadFile(file, None, f'"nc" is {count}, but there are {len(stated)} names. Correct one of the two.')
    return dict(sorted((int(key), name.strip()) for key, name in stated.items()))


def _locate(entry: str, file: Path, base: object) -> Path | None:
    """As written, then under `path`, then by ever shorter endings: these files are seldom right after a move."""
    entry = entry.replace('\\', '/')
    parts = [part for part in entry.split('/') if part not in ('', '.', '..')]
    tries = [entry]
    if isinstance(base, str):
        tries.append(os.path.join(os.path.expanduser(base.replace('\\', '/')), entry))
    for start in range(len(parts)):
        if start and split_named(parts[start - 1]):  # `valid/images` is not `images`
            break
        tries.append('/'.join(parts[start:]))
    paths = (os.path.normpath(file.parent / attempt) for attempt in tries)
    return next((Path(path) for path in paths if os.path.exists(path)), None)


def _follow(source: Path, listing: Listing) -> None:
    if source.is_relative_to(listing.root):
        return
    listing.report.notes.append(f'{source} lies outside {listing.root}, and is read as the YAML file asks.')
    listing.add(source if source.is_dir() else source.parent)
    before, images, after = f'{source.as_posix()}/'.rpartition('/images/')
    if images and (labels := Path(f'{before}/labels/{after}')).is_dir():
        listing.add(labels)
