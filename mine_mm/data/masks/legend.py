"""Which class each of a set's colours, indices and drawn names stands for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mine_mm.data.labels.classes import refuse_garbled
from mine_mm.data.listing import Listing
from mine_mm.data.masks.names import BACKGROUND, NameList, background_among, lists_for
from mine_mm.data.masks.numbering import number_colours
from mine_mm.data.masks.outlines import draw_outlines
from mine_mm.data.masks.pixels import IGNORED, INDEXED, MaskFacts, read_codes, spell
from mine_mm.data.masks.polygons import draw_shapes
from mine_mm.data.records import MaskedImage, Problem, Report
from mine_mm.errors import UserError

Colours = dict[int, str | None]
"""A colour's name in the data, or None where pixels are ignored."""

_FIX = 'Paint them over, or name the classes in a labelmap.txt, with lines such as coal:128,0,0'


@dataclass(frozen=True)
class Legend:
    """`classes` are the names that the data has, or that the user gave. `aliases` maps the former to the latter."""

    classes: tuple[str, ...]
    colours: Colours
    aliases: dict[str, str] = field(default_factory=dict)

    def read(self, record: MaskedImage, classes: Sequence[str], aliases: Mapping[str, str]) -> np.ndarray:
        """Each pixel's place in `classes`, as uint8, or 255 where it has none."""
        labels = {name: label for label, name in enumerate(classes)}
        labels |= {name: labels[alias] for name, alias in aliases.items() if alias in labels}
        size = record.width, record.height
        if record.outlines is not None:
            return draw_outlines(record.outlines, size, labels)
        if record.mask.suffix.lower() == '.json':
            return draw_shapes(record.mask, size, labels)
        names = record.colours or self.colours
        codes, colours, has_palette = read_codes(record.mask)
        keys = range(INDEXED, INDEXED + 256) if has_palette and by_index(names) else colours.tolist()
        return np.array([labels.get(names.get(key) or '', IGNORED) for key in keys], 'u1')[codes]


def by_index(colours: Collection[int]) -> bool:
    return max(colours, default=0) >= INDEXED


def settle_legend(
    listing: Listing,
    masks: Mapping[Path, MaskFacts],
    drawn: Collection[str],
    wanted: Sequence[str] | None,
    shown: Mapping[int, str],
) -> tuple[Legend, dict[Path, Colours]]:
    """The legend, and the colours of the masks that have another list of names than the main one.

    `drawn` are the names in LabelMe files, and `shown` the names that such files give to the masks' colours.
    """
    found = [
        (files, *_name_colours(listing, {file: masks[file] for file in files}, listed, drawn, wanted, shown))
        for listed, files in lists_for(listing, masks).items()
    ]
    _, main, _, has_names = found[0]
    classes = list(dict.fromkeys([*(name for _, _, names, _ in found for name in names), *sorted(drawn)]))
    aliases = {}
    if drawn and BACKGROUND not in classes:
        # What no shape covers is the class of index 0 only where masks leave that class undrawn too.
        if bare := background_among(classes) or (masks and classes[0] not in drawn and classes[0]):
            aliases[BACKGROUND] = bare
        else:
            classes.insert(0, BACKGROUND)
    refuse_garbled(classes, wanted, listing.root)
    if not (wanted or has_names):
        listing.report.notes.append('The masks name no classes. Name them, in order, with --classes or a classes.txt.')
    own = {file: colours for files, colours, _, _ in found[1:] for file in files}
    return as_wanted(Legend(tuple(classes), main, aliases), wanted, has_names, listing.root), own


def _name_colours(
    listing: Listing,
    masks: Mapping[Path, MaskFacts],
    listed: NameList,
    drawn: Collection[str],
    wanted: Sequence[str] | None,
    shown: Mapping[int, str],
) -> tuple[Colours, list[str], bool]:
    """For the masks under one list: their colours, their classes, and whether the data names those."""
    numbers = number_colours(masks, listed, wanted, listing.report)
    known = sorted(set(numbers.values()) - {IGNORED})
    ranked = {number: colour for colour, number in numbers.items() if number > IGNORED}
    names = {number: f'colour_{ranked[number]:06x}' if number in ranked else f'class_{number}' for number in known}
    names |= {0: BACKGROUND} if 0 in names or drawn else {}
    seen = {numbers[colour]: name for colour, name in shown.items() if numbers.get(colour, IGNORED) != IGNORED}
    is_named_by_shapes = bool(not listed.names and seen and names.keys() - {0} <= seen.keys())
    declared = list(listed.names)
    if is_named_by_shapes:
        names |= seen
    elif drawn and not declared:
        declared = _names_for_mixed_set(names, drawn, wanted, listing.root)
    if declared:
        if ranked and (len(known) != len(declared) or len(ranked) > 1):
            which = ', '.join(map(spell, ranked.values()))
            raise UserError(f'Nothing in {listing.root} says which class has which of the colours {which}. {_FIX}.')
        names = dict(zip(known, declared, strict=True)) if ranked else dict(enumerate(declared))
    colours = {colour: names.get(number) for colour, number in numbers.items() if number in names or number == IGNORED}
    _report_strays(masks, colours, by_index(numbers), listing.report)
    return colours, [names[number] for number in sorted(names)], bool(declared) or is_named_by_shapes


def _report_strays(masks: Mapping[Path, MaskFacts], colours: Colours, are_indexed: bool, report: Report) -> None:
    for file, facts in masks.items():
        keys = [INDEXED + index for index in facts.palette] if are_indexed and facts.palette else facts.areas
        if stray := [spell(key) for key in keys if key not in colours]:
            which = ', '.join(stray[:5]) + ', ...' * (len(stray) > 5)
            report.problems.append(Problem(file, None, f'has stray colours or values: {which}. {_FIX}.'))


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


def as_wanted(legend: Legend, wanted: Sequence[str] | None, has_names: bool, root: Path) -> Legend:
    """`wanted` names the classes in order if the data does not. Else it picks some, and the rest are background."""
    if len(legend.classes) > IGNORED:
        raise UserError(f'{root} has {len(legend.classes)} classes, over the limit of {IGNORED}. Merge some.')
    if not wanted:
        return legend
    if len(set(wanted)) < len(wanted):
        raise UserError(f'The classes asked for, {list(wanted)}, name one twice. Name each once.')
    rest = background_among(legend.classes) or BACKGROUND
    if set(wanted) <= {*legend.classes, *([rest] if has_names else [])}:
        dropped = [name for name in legend.classes if name not in wanted]
        classes = (rest, *wanted) if dropped and rest not in wanted else tuple(wanted)
        merged = {name: rest for name in dropped if name != rest}
        kept = {name: merged.get(alias, alias) for name, alias in legend.aliases.items()}
        return Legend(classes, legend.colours, kept | merged)
    first = legend.classes[0]
    named = [first, *wanted] if first == BACKGROUND not in wanted and len(wanted) + 1 == len(legend.classes) else wanted
    if has_names or len(named) != len(legend.classes):
        fix = 'Ask only for those' if has_names else 'Give one name for each, in that order'
        raise UserError(f'The classes asked for are {list(wanted)}, and {root} has {list(legend.classes)}. {fix}.')
    return Legend(tuple(named), legend.colours, dict(zip(legend.classes, named, strict=True)))
