"""Which class each of a set's colours, indices and LabelMe names stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mine_mm.data.listing import Listing
from mine_mm.data.masks.pixels import GREY, WHITE, MaskFacts, is_grey, read_codes, spell
from mine_mm.data.masks.polygons import BACKGROUND, IGNORED, draw_shapes, plain_name
from mine_mm.data.records import BadFile, Problem, Report
from mine_mm.data.text import MAX_SETTINGS_BYTES, read_lines
from mine_mm.errors import UserError

NAME_FILES = ('labelmap.txt', 'classes.txt', 'class_names.txt', 'label_names.txt', 'labels.txt')
MAX_PLAIN_INDEX = 31  # higher greys are shades that someone picked to be seen, unless the indices reach them
_COLOURED = re.compile(r'(.+?)[\s:,;(]+(\d{1,3})[\s,;]+(\d{1,3})[\s,;]+(\d{1,3})\)?(?::.*)?')
_FIX = 'Paint them over, or name the classes in a labelmap.txt, with lines such as coal:128,0,0'


def _voc_colour(index: int) -> int:
    """Pascal VOC's palette, which LabelMe and CVAT use too, deals the index's bits out to the three channels."""
    return sum((index >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(8))


_VOC = {_voc_colour(index): index for index in (*range(MAX_PLAIN_INDEX + 1), IGNORED)}


@dataclass(frozen=True)
class Legend:
    """`colours` gives a colour's name in the data, or None where pixels are ignored.

    `classes` are the names that the data has, or that the user gave. `aliases` maps the former to the latter.
    """

    classes: tuple[str, ...]
    colours: dict[int, str | None]
    aliases: dict[str, str] = field(default_factory=dict)

    def read(self, mask: Path, size: tuple[int, int], classes: Sequence[str], aliases: Mapping[str, str]) -> np.ndarray:
        """Each pixel's place in `classes`, as uint8, or 255 where it has none."""
        labels = {name: label for label, name in enumerate(classes)}
        labels |= {name: labels[alias] for name, alias in aliases.items() if alias in labels}
        if mask.suffix.lower() == '.json':
            return draw_shapes(mask, size, labels)
        codes, colours, _ = read_codes(mask)
        return np.array([labels.get(self.colours.get(colour) or '', IGNORED) for colour in colours.tolist()], 'u1')[
            codes
        ]


def settle_legend(
    listing: Listing, masks: Mapping[Path, MaskFacts], drawn: Collection[str], wanted: Sequence[str] | None
) -> Legend:
    """`drawn` are the names in LabelMe files. A mask with colours that are no class is reported."""
    declared, painted = _read_names(listing)
    numbers = _number_colours(masks, painted, len(declared), listing.report)
    known = sorted(set(numbers.values()) - {IGNORED})
    ranked = {number: colour for colour, number in numbers.items() if number > IGNORED}
    names = {number: f'colour_{ranked[number]:06x}' if number in ranked else f'class_{number}' for number in known}
    names |= {0: BACKGROUND} if 0 in names or drawn else {}
    if drawn and not declared:
        declared = _names_for_mixed_set(names, drawn, wanted, listing.root)
    if declared:
        if ranked and (len(known) != len(declared) or len(ranked) > 1):
            shown = ', '.join(map(spell, ranked.values()))
            raise UserError(f'Nothing in {listing.root} says which class has which of the colours {shown}. {_FIX}.')
        names = dict(zip(known, declared, strict=True)) if ranked else dict(enumerate(declared))
    colours = {colour: names.get(number) for colour, number in numbers.items() if number in names or number == IGNORED}
    for file, facts in masks.items():
        if stray := [spell(colour) for colour in facts.areas if colour not in colours]:
            shown = ', '.join(stray[:5]) + ', ...' * (len(stray) > 5)
            listing.report.problems.append(Problem(file, None, f'has stray colours or values: {shown}. {_FIX}.'))

    classes = tuple(dict.fromkeys([*(names[number] for number in sorted(names)), *sorted(drawn)]))
    background = {BACKGROUND: classes[0]} if drawn and BACKGROUND not in classes else {}
    if len(classes) > IGNORED:
        raise UserError(f'{listing.root} has {len(classes)} classes, over the limit of {IGNORED}. Merge some.')
    if not (wanted or declared):
        listing.report.notes.append('The masks name no classes. Name them, in order, with --classes or a classes.txt.')
    return _as_wanted(Legend(classes, colours, background), wanted, bool(declared), listing.root)


def _read_names(listing: Listing) -> tuple[list[str], dict[int, int]]:
    """The names by index, and the indices by colour where lines are `name:R,G,B`, as in CVAT's labelmap.txt."""
    files = [file for file in listing.files['txt'] if file.name.lower() in NAME_FILES]
    if not files:
        return [], {}
    file = min(files, key=lambda file: (len(file.parts), NAME_FILES.index(file.name.lower())))
    lines = [(n, line) for n, line in enumerate(read_lines(file, MAX_SETTINGS_BYTES), 1) if line and line[0] != '#']
    has_colours = any(_COLOURED.fullmatch(line[:500]) for _, line in lines)
    names: list[str] = []
    painted = {}
    for number, line in lines:
        match = _COLOURED.fullmatch(line[:500])
        colour = [int(part) for part in match.groups()[1:]] if match else []
        if has_colours and not (match and max(colour) <= 255):
            raise BadFile(file, number, 'should be a name and a colour, as other lines are: coal:128,0,0. Mend it.')
        if (name := plain_name(match[1] if match else line.rstrip(':'))) in names or len(names) > IGNORED:
            raise BadFile(file, number, f'names {name!r} a second time, or over {IGNORED} classes. Remove the line.')
        if match:
            painted[int.from_bytes(bytes(colour), 'big')] = IGNORED if name == '__ignore__' else len(names)
        names += [name] * (name != '__ignore__')
    return names, painted


def _class_colours(masks: Collection[MaskFacts]) -> set[int]:
    """The colours that were meant: not only along edges, and not only a speck in one mask of many."""
    occurrences = Counter(colour for facts in masks for colour in facts.areas)
    return {
        colour
        for facts in masks
        for colour in facts.solid
        if occurrences[colour] > 1 or len(masks) < 10 or facts.areas[colour] > 0.01
    }


def _number_colours(
    masks: Mapping[Path, MaskFacts], painted: dict[int, int], count: int, report: Report
) -> dict[int, int]:
    """Each class colour's index. 255 is ignored, and a colour that has no index gets a number above that."""
    meant = _class_colours(masks.values())
    present = {colour for facts in masks.values() for colour in facts.areas}
    greys = {colour & 255 for colour in meant if is_grey(colour)} - {255}
    top = max(count - 1, MAX_PLAIN_INDEX, 2 * len(greys))
    numbers = {grey * GREY: grey for grey in greys if grey <= top}
    if max(greys, default=0) <= top and (greys - {0} or WHITE not in meant):  # indices, so a thin class counts too
        numbers |= {
            grey * GREY: grey for grey in range(max(count, max(greys, default=0) + 1)) if grey * GREY in present
        }
    palette = _agreed_indices(facts.indices for facts in masks.values())
    coloured = meant - numbers.keys() - {WHITE}
    if painted:
        return numbers | painted | ({WHITE: IGNORED} if WHITE not in painted else {})
    by_voc = 2 * len(coloured & _VOC.keys()) > len(coloured) and not all(map(is_grey, coloured))
    numbers |= {colour: index for colour, index in (palette or (_VOC if by_voc else {})).items() if colour in meant}
    if not (by_voc or palette.keys() & coloured):
        numbers |= {colour: IGNORED + 1 + colour for colour in coloured}
    if WHITE in present and WHITE not in numbers:
        numbers[WHITE] = _meaning_of_white(masks, numbers, count, report)
    return numbers


def _agreed_indices(palettes: Iterable[dict[int, int]]) -> dict[int, int]:
    """The palettes' index for each colour, unless they disagree, as they do once an optimiser has reordered them."""
    indices = defaultdict(set)
    for palette in palettes:
        for colour, index in palette.items():
            indices[colour].add(index)
    agreed = {
        colour: min(found) for colour, found in indices.items() if not is_grey(colour) or colour != min(found) * GREY
    }
    is_one_to_one = all(len(found) == 1 for found in indices.values()) and len(set(agreed.values())) == len(agreed)
    return agreed if is_one_to_one and indices.get(0, {0}) == {0} else {}


def _meaning_of_white(masks: Mapping[Path, MaskFacts], numbers: dict[int, int], count: int, report: Report) -> int:
    others = set(numbers.values()) - {0, IGNORED}
    if any(number > IGNORED for number in others):
        return IGNORED + 1 + WHITE
    binary = [file for file, facts in masks.items() if WHITE in facts.areas and facts.areas.keys() <= {0, WHITE}]
    mixed = any(WHITE in facts.areas and any(numbers.get(c) in others for c in facts.areas) for facts in masks.values())
    if others <= {1} and count <= 2 and not mixed:
        report.note(binary, 'Masks of 0 and 255 are read as two classes, and 255 is not ignored')
        return 1
    if not mixed:
        message = 'holds only 0 and 255, and the set has several classes that 255 may mean. Save it with class indices.'
        report.problems += [Problem(file, None, message) for file in binary]
    report.notes.append('Pixels of 255 are neither learnt nor scored.')
    return IGNORED


def _names_for_mixed_set(
    names: dict[int, str], drawn: Collection[str], wanted: Sequence[str] | None, root: Path
) -> list[str]:
    """Names by index, for a set that has LabelMe files and no list of names."""
    objects = sorted(set(drawn) - {BACKGROUND})
    if len(names) == 1 or len(objects) == len(names) - 1 == 1:
        return [BACKGROUND, *objects]
    if wanted and len(wanted) >= len(names) and set(objects) <= set(wanted):
        return list(wanted)
    raise UserError(
        f'{root} has LabelMe shapes of {objects} and masks that name no classes. '
        'Name all classes, in the order of their indices, with --classes or a classes.txt.'
    )


def _as_wanted(legend: Legend, wanted: Sequence[str] | None, has_names: bool, root: Path) -> Legend:
    """`wanted` names the classes in order if the data does not. Else it picks some, and the rest are background."""
    if not wanted:
        return legend
    if len(set(wanted)) < len(wanted):
        raise UserError(f'The classes asked for, {list(wanted)}, name one twice. Name each once.')
    first = legend.classes[0]
    if set(wanted) <= set(legend.classes):
        classes = tuple(wanted if first in wanted else [first, *wanted])
        return Legend(classes, legend.colours, legend.aliases | {n: first for n in legend.classes if n not in classes})
    named = [first, *wanted] if first == BACKGROUND not in wanted and len(wanted) + 1 == len(legend.classes) else wanted
    if has_names or len(named) != len(legend.classes):
        fix = 'Ask only for those' if has_names else 'Give one name for each, in that order'
        raise UserError(f'The classes asked for are {list(wanted)}, and {root} has {list(legend.classes)}. {fix}.')
    return Legend(tuple(named), legend.colours, dict(zip(legend.classes, named, strict=True)))
