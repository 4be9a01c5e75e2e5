"""The lists that name the classes of masks."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mine_mm.data.listing import Listing
from mine_mm.data.masks.pixels import IGNORED
from mine_mm.data.naming import fold, split_of_folder
from mine_mm.data.records import BadFile
from mine_mm.data.text import MAX_SETTINGS_BYTES, read_lines

BACKGROUND = 'background'
IGNORE = '__ignore__'
NAME_FILES = (
    *('labelmap.txt', 'label_colors.txt', '_classes.csv', 'class_dict.csv', 'classes.csv'),
    *('classes.txt', 'class_names.txt', 'label_names.txt', 'labels.txt'),
)
_BACKGROUNDS = ('background', 'bg', 'backdrop', '背景')
_UNSCORED = ('ignore', 'ignored', 'void', 'unlabeled', 'unlabelled')
_CHANNELS = (('r', 'g', 'b'), ('red', 'green', 'blue'))
_NUMBER = re.compile(r'\d+(\.\d*)?([eE][+-]?\d+)?')
_RGB = r'(?P<r>\d{1,3})[\s,;]+(?P<g>\d{1,3})[\s,;]+(?P<b>\d{1,3})'
_FORMS = {  # by the words in which a message asks for each
    'a name and a colour, as other lines are: coal:128,0,0': (
        re.compile(rf'(?P<name>.+?)[\s:,;(]+{_RGB}\)?(?::.*)?'),
        re.compile(rf'{_RGB}[\s,;]+(?P<name>.+)'),
    ),
    'a pixel value and a name, as other lines are: 1,coal': (
        re.compile(r'(?P<value>\d{1,3})[\s:,;=]+(?P<name>.+)'),
        re.compile(r'(?P<name>.+?)\s*[\t:,;=]\s*(?P<value>\d{1,3})'),
    ),
}


@dataclass(frozen=True)
class NameList:
    """The names in their order. `colours` or pixel `values` lead to a place among them, or to 255, where stated."""

    names: tuple[str, ...] = ()
    colours: tuple[tuple[int, int], ...] = ()
    values: tuple[tuple[int, int], ...] = ()


def plain_name(label: str) -> str:
    return BACKGROUND if label in ('_background_', '__background__') else label


def background_among(names: Iterable[str]) -> str | None:
    return next((name for name in names if fold(name).strip('_') in _BACKGROUNDS), None)


def lists_for(listing: Listing, masks: Collection[Path]) -> dict[NameList, list[Path]]:
    """The masks under each list, the main one first. A mask's is the nearest above it, or else its split's."""
    files = [file for file in listing.files['txt'] + listing.files['csv'] if file.name.lower() in NAME_FILES]
    by_folder: dict[Path, Path] = {}
    for file in sorted(files, key=lambda file: (len(file.parts), NAME_FILES.index(file.name.lower()))):
        by_folder.setdefault(file.parent, file)
    if not by_folder:
        return {NameList(): list(masks)}
    by_split = {split_of_folder(folder, listing.root): file for folder, file in reversed(by_folder.items())}
    main = next(iter(by_folder.values()))
    lists = {main: read_name_list(main)}
    groups: dict[NameList, list[Path]] = {} if masks else {lists[main]: []}
    for mask in masks:
        nearest = next((by_folder[folder] for folder in mask.parents if folder in by_folder), None)
        file = nearest or by_split.get(split_of_folder(mask.parent, listing.root), main)
        if file not in lists:
            lists[file] = read_name_list(file)
        groups.setdefault(lists[file], []).append(mask)
    return dict(sorted(groups.items(), key=lambda group: group[0] != lists[main]))


def read_name_list(file: Path) -> NameList:
    lines = dict(_lines(file))
    is_table = file.suffix.lower() == '.csv'
    for expected, patterns in _FORMS.items():
        matches = {n: patterns[0].fullmatch(line) or patterns[1].fullmatch(line) for n, line in lines.items()}
        found = [number for number, match in matches.items() if match]
        # A name may start with a number, so values count in a table, or where every line has one.
        if found and (is_table or 'r' in patterns[0].groupindex or len(found) == len(lines) > 1):
            for number, match in matches.items():
                if not match and not (is_table and number < found[0]):  # a title, a header
                    raise BadFile(file, number, f'should be {expected}. Mend it.')
            return _keyed(file, {number: match for number, match in matches.items() if match})
    if is_table:
        raise BadFile(file, None, 'has no line with a pixel value and a name, such as 1,coal. Add them.')
    places: dict[str, int] = {}
    for number, line in lines.items():
        if re.search(r':\s*\d.*,', line):
            raise BadFile(file, number, 'should be a name and three whole numbers: coal:128,0,0. Mend it.')
        _place(plain_name(line.rstrip(':')), places, file, number)
    return NameList(tuple(places))


def _lines(file: Path) -> Iterator[tuple[int, str]]:
    """The lines that say something, by their numbers."""
    lines = [line[:500] for line in read_lines(file, MAX_SETTINGS_BYTES)]
    delimiter = max(',;\t', key=''.join(lines).count)
    channels: list[int] = []
    for number, line in enumerate(lines, 1):
        if file.suffix.lower() == '.csv':
            row = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            line = _as_line(_name_and_colour(row, channels) if channels else row)
            channels = channels or _channel_columns(row)
        if line and line[0] != '#':
            yield number, line


def _channel_columns(header: list[str]) -> list[int]:
    """Where red, green and blue are, if this row says so."""
    titles = list(map(fold, header))
    return next(([titles.index(title) for title in names] for names in _CHANNELS if set(names) <= set(titles)), [])


def _name_and_colour(row: list[str], channels: list[int]) -> list[str]:
    others = [cell for place, cell in enumerate(row) if cell and place not in channels]
    names = [cell for cell in others if not _NUMBER.fullmatch(cell)] or others
    return [*names[:1], *(row[place] for place in channels if place < len(row))]


def _as_line(row: list[str]) -> str:
    """A table's row as a line of a list: its name with its colour or its value, whatever other columns it has."""
    cells = [cell for cell in row if cell]
    values = {place: f'{float(cell):g}' for place, cell in enumerate(cells) if _NUMBER.fullmatch(cell)}
    if len(cells) < 2 or not values:
        return ' '.join(cells)
    at = next((place for place in range(len(cells)) if place not in values), 1)  # a name may be a number too
    before, after = ([values[p] for p in places if p in values] for places in (range(at), range(at + 1, len(cells))))
    colour = after[:3] if len(after) > 2 else before[-3:]
    return f'{cells[at]}:{",".join(colour)}' if len(colour) == 3 else f'{[*before, *after][0]},{cells[at]}'


def _place(name: str, places: dict[str, int], file: Path, line: int) -> int:
    if name in places or len(places) > IGNORED:
        raise BadFile(file, line, f'names {name!r} a second time, or over {IGNORED} classes. Remove the line.')
    return IGNORED if name == IGNORE else places.setdefault(name, len(places))


def _keyed(file: Path, matches: dict[int, re.Match[str]]) -> NameList:
    rows = []
    for number, match in matches.items():
        parts = [int(text) for key, text in match.groupdict().items() if key != 'name']
        if max(parts) > 255:
            raise BadFile(file, number, f'{max(parts)} is over 255, the highest value in a mask. Mend it.')
        name = IGNORE if parts == [255] and fold(match['name']) in _UNSCORED else plain_name(match['name'])
        rows.append((int.from_bytes(bytes(parts)), number, name))
    has_values = len(parts) == 1
    places: dict[str, int] = {}
    keys: dict[int, int] = {}
    names: dict[int, str] = {}
    for key, number, name in sorted(rows) if has_values else rows:
        if names.setdefault(key, name) != name:
            raise BadFile(file, number, f'gives {name!r} what {names[key]!r} has already. Give each its own.')
        keys[key] = places[name] if name in places else _place(name, places, file, number)
    return NameList(tuple(places), *(((), tuple(keys.items())) if has_values else (tuple(keys.items()), ())))
