"""A YOLO data set's `data.yaml` and `classes.txt`."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from mine_mm.data.labels.yolo_paths import locate_splits
from mine_mm.data.listing import Listing
from mine_mm.data.naming import SPLITS, fold, split_named
from mine_mm.data.records import BadFile
from mine_mm.data.text import MAX_SETTINGS_BYTES, read_json, read_lines, read_text
from mine_mm.errors import UserError

_USUAL_NAMES = ('data', 'dataset')
MAX_UNNAMED_CLASSES = 9999


@dataclass
class YoloSettings:
    file: Path
    names: dict[int, str]
    count: int | None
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
    entries = [
        (str(split), entry)
        for key, value in settings.items()
        if (split := split_named(key)) in SPLITS
        for entry in (value if isinstance(value, list) else [value])
        if isinstance(entry, str) and entry not in ('', 'null', '~')
    ]
    splits = locate_splits(file, settings.get('path'), entries, listing, keep=is_class_list)
    names, count = _names(file, settings)
    return YoloSettings(file, names, count, splits, 'kpt_shape' in settings)


def is_class_list(file: Path) -> bool:
    return fold(file.name) in ('classes.txt', 'labels.txt', 'names.txt') or fold(file.suffix) == '.names'


def read_class_list(file: Path) -> dict[int, str]:
    lines = read_lines(file, MAX_SETTINGS_BYTES)
    names = {number: name for number, name in enumerate(lines) if name}
    if '' in lines[: len(names)]:
        raise BadFile(file, lines.index('') + 1, 'an empty line leaves the later class ids in doubt. Remove it.')
    return _label_studio_ids(file.with_name('notes.json'), list(names.values())) or names


def _label_studio_ids(notes: Path, names: list[str]) -> dict[int, str]:
    """A label with a `category` has that id, whatever its line in the list. A list that was edited since counts."""
    with suppress(BadFile, LookupError, TypeError, ValueError, OverflowError):
        stated = [
            (int(each['id']), str(each['name']).strip()) for each in read_json(notes, MAX_SETTINGS_BYTES)['categories']
        ]
        if [name for _, name in stated] == names:
            return dict(sorted(stated))
    return {}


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
        if 'names' in settings or ('train' in settings and ('nc' in settings or fold(file.stem) in _USUAL_NAMES)):
            best, found[file] = ranks[file], settings
    return found


def _load(file: Path) -> dict[str, Any]:
    try:
        # Every scalar stays text, so that classes called `no`, `on` or `007` keep their names.
        settings = yaml.load(read_text(file, MAX_SETTINGS_BYTES), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise BadFile(file, line, f'is not valid YAML ({error.problem}). Correct it.') from None
    except yaml.YAMLError:
        raise BadFile(file, None, 'has control characters. Save it as plain UTF-8 text.') from None
    except RecursionError:
        raise BadFile(file, None, 'is nested too deeply to describe a data set. Correct it.') from None
    if not isinstance(settings, dict):
        raise BadFile(file, None, 'does not describe a data set. It needs lines such as "names: [person, helmet]".')
    return settings


def _names(file: Path, settings: dict[str, Any]) -> tuple[dict[int, str], int | None]:
    """The names by id, which may be none, and "nc"."""
    stated = settings.get('names') or []
    if isinstance(stated, list):
        stated = {str(number): name for number, name in enumerate(stated)}
    if not isinstance(stated, dict) or not all(
        key.isdecimal() and len(key) < 10 and isinstance(name, str) and name.strip() for key, name in stated.items()
    ):
        raise BadFile(file, None, '"names" is not a list of class names. Write it as "names: [person, helmet]".')
    names = dict(sorted((int(key), name.strip()) for key, name in stated.items()))
    count = settings.get('nc')
    if not (isinstance(count, str) and count.isdecimal()):
        return names, None
    if names and count.lstrip('0') != str(len(names)):
        raise BadFile(file, None, f'"nc" is {count}, but there are {len(names)} names. Correct one of the two.')
    if not names and not 0 < float(count) <= MAX_UNNAMED_CLASSES:
        raise BadFile(file, None, f'"nc" is not 1 to {MAX_UNNAMED_CLASSES:,}. Correct it, or list the "names".')
    return names, round(float(count))
