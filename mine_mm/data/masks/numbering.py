"""The index that each colour of a set's masks stands for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from mine_mm.data.masks.names import NameList, background_among
from mine_mm.data.masks.pixels import GREY, IGNORED, INDEXED, WHITE, MaskFacts, is_grey
from mine_mm.data.records import Problem, Report

MAX_PLAIN_INDEX = 31  # higher greys are shades that someone picked to be seen, unless the indices reach them


def _voc_colour(index: int) -> int:
    """Pascal VOC's palette, which LabelMe and CVAT use too, deals the index's bits out to the three channels."""
    return sum((index >> bit & 1) << (23 - 8 * (bit % 3) - bit // 3) for bit in range(8))


_VOC = {_voc_colour(index): index for index in (*range(MAX_PLAIN_INDEX + 1), IGNORED)}


def number_colours(
    masks: Mapping[Path, MaskFacts], listed: NameList, wanted: Sequence[str] | None, report: Report
) -> dict[int, int]:
    """255 is ignored, and a colour that has no index gets a number above that.

    Where palettes are read by their indices and not by their colours, those are keyed from `INDEXED` up.
    """
    count, painted = len(listed.names), dict(listed.colours)
    palette = _shared_palette(masks.values())
    palette = palette if _indices_count(palette, masks.values(), listed, wanted) else {}
    others = [facts for facts in masks.values() if not (palette and facts.palette)]
    meant, present = _class_colours(others), {colour for facts in others for colour in facts.areas}
    if listed.values:
        numbers = {value * GREY: place for value, place in listed.values}
        places = {IGNORED: IGNORED} | dict(listed.values)
    else:
        numbers = _number_unlisted(meant, present, count, guess_colours=not (painted or palette))
        places = {index: index for index in palette}
        if palette.keys() == {0, IGNORED} and count <= 2:
            places[IGNORED] = 1
        if present == {0, WHITE} and count == 2 and not painted and background_among(listed.names[1:]):
            numbers[0] = 1  # 255 is no index, so the order of the list does not say which is which
        # CVAT's label map names grey masks by its lines.
        if not (meant - {0, WHITE} and meant - {0, WHITE} <= numbers.keys() - painted.keys()):
            numbers |= painted
    known = {index: places[index] for index in palette if index in places}
    has_indices = any(is_grey(colour) and colour in numbers for colour in meant - {0} - set(palette.values()))
    numbers |= {palette[index]: place for index, place in reversed(known.items()) if palette[index] or not has_indices}
    numbers |= {INDEXED + index: place for index, place in known.items()}
    if WHITE in present and WHITE not in numbers:
        numbers[WHITE] = _meaning_of_white(masks, numbers, count, report)
    return numbers


def _class_colours(masks: Collection[MaskFacts]) -> set[int]:
    """The colours that were meant: not only along edges, and not only a speck in one mask of many."""
    occurrences = Counter(colour for facts in masks for colour in facts.areas)
    return {
        colour
        for facts in masks
        for colour in facts.solid
        if occurrences[colour] > 1 or len(masks) < 10 or facts.areas[colour] > 0.01
    }


def _are_vocs(colours: set[int]) -> bool:
    return 2 * len(colours & _VOC.keys()) > len(colours) and not all(map(is_grey, colours))


def _number_unlisted(meant: set[int], present: set[int], count: int, *, guess_colours: bool) -> dict[int, int]:
    """Low greys are indices. Other colours have Pascal VOC's, or else none."""
    greys = {colour & 255 for colour in meant if is_grey(colour)} - {255}
    top = max(count - 1, MAX_PLAIN_INDEX, 2 * len(greys))
    numbers = {grey * GREY: grey for grey in greys if grey <= top}
    if max(greys, default=0) <= top and (greys - {0} or WHITE not in meant):  # indices, so a thin class counts too
        numbers |= {
            grey * GREY: grey for grey in range(max(count, max(greys, default=0) + 1)) if grey * GREY in present
        }
    coloured = meant - numbers.keys() - {WHITE}
    if not guess_colours:
        return numbers
    if _are_vocs(coloured):
        return numbers | {colour: index for colour, index in _VOC.items() if colour in meant}
    return numbers | {colour: IGNORED + 1 + colour for colour in coloured}


def _shared_palette(masks: Collection[MaskFacts]) -> dict[int, int]:
    """The colour of each index in use, unless the masks disagree, as they do once an optimiser has reordered them."""
    colours = defaultdict(set)
    for facts in masks:
        for index, colour in facts.palette.items():
            colours[index].add(colour)
    return {i: min(colours[i]) for i in sorted(colours)} if all(len(each) == 1 for each in colours.values()) else {}


def _indices_count(
    palette: dict[int, int], masks: Collection[MaskFacts], listed: NameList, wanted: Sequence[str] | None
) -> bool:
    """Whether the palette's indices are the classes. If not, some program chose them, and the colours are."""
    colours = set(palette.values())
    if len(colours) < len(palette):
        return True
    if listed.colours:
        return colours.isdisjoint(dict(listed.colours).keys() - {0})
    if listed.values:
        return palette.keys() - {IGNORED} <= dict(listed.values).keys() or not all(map(is_grey, colours))
    if all(colour == index * GREY for index, colour in palette.items()):
        return False
    if len(colours) > MAX_PLAIN_INDEX and len(_class_colours(masks)) < len(colours) / 2:  # smoothed
        return False
    if 0 not in colours or palette.get(0) == 0:
        return True
    names = listed.names or (wanted if wanted and len(wanted) == len(palette) else ())
    if names and not background_among(names[:1]):
        return True
    # Index 0 should be the background, and black is not index 0: either may be meant.
    first, black = (
        sum(facts.areas.get(colour, 0) for facts in masks if facts.palette) for colour in (palette.get(0, -1), 0)
    )
    return first > black and not _are_vocs(colours - {0})


def _meaning_of_white(masks: Mapping[Path, MaskFacts], numbers: dict[int, int], count: int, report: Report) -> int:
    black = numbers.get(0, 0)
    others = set(numbers.values()) - {black, IGNORED}
    if any(number > IGNORED for number in others):
        return IGNORED + 1 + WHITE
    binary = [file for file, facts in masks.items() if WHITE in facts.areas and facts.areas.keys() <= {0, WHITE}]
    mixed = any(WHITE in facts.areas and any(numbers.get(c) in others for c in facts.areas) for facts in masks.values())
    if others <= {1 - black} and count <= 2 and not mixed:
        report.note(binary, 'Masks of 0 and 255 are read as two classes, and 255 is not ignored')
        return 1 - black
    if not mixed:
        message = 'holds only 0 and 255, and the set has several classes that 255 may mean. Save it with class indices.'
        report.problems += [Problem(file, None, message) for file in binary]
    report.notes.append('Pixels of 255 are neither learnt nor scored.')
    return IGNORED
