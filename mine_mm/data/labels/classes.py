"""The classes of a data set: which there are, which the user wants, and which are one class spelt twice."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from mine_mm.data.labels.base import LabelSet
from mine_mm.errors import UserError

_GARBLED = re.compile(r'\ufffd|^[\d _-]*+[\xc0-\u037f][\xc0-\u037f\d _-]*$')


def settle_classes(labels: LabelSet, wanted: Sequence[str] | None, root: Path) -> tuple[str, ...]:
    """The declared classes in their order, then the others by name. A box in a rarer spelling gets a problem."""
    counts = Counter(box.label for each in labels for box in each.boxes)
    names = list(dict.fromkeys([*labels.classes, *sorted(counts)]))
    refuse_garbled(names, wanted, root)
    if wanted and (unknown := [name for name in wanted if name not in names]):
        raise UserError(
            f'{root} has no class {unknown[0]!r}. The classes asked for are {list(wanted)}, '
            f'and the labels have {names}. Ask only for those.'
        )
    if wanted and len(set(wanted)) < len(wanted):
        raise UserError(f'The classes asked for, {list(wanted)}, name one twice. Name each once.')
    usual: dict[str, str] = {}
    for name in wanted or sorted(names, key=lambda name: -counts[name]):
        usual.setdefault(_plain(name), name)
    misspelt = {
        name: usual[_plain(name)]
        for name in names
        if usual.get(_plain(name), name) != name and name not in (wanted or ())
    }
    for each in labels if misspelt else ():
        for box, place in zip(each.boxes, each.places, strict=True):
            if box.label in misspelt:
                each.complain(
                    place,
                    f'"{box.label}" and "{misspelt[box.label]}" look like two spellings of one class. '
                    'Use one, or name both with --classes if they differ.',
                )
    return tuple(wanted or (name for name in names if name not in misspelt))


def refuse_garbled(names: Iterable[str], wanted: Sequence[str] | None, root: Path) -> None:
    """Some Chinese names in GBK are valid UTF-8 by chance: 煤 reads as ú."""
    for name in names:
        if name not in (wanted or ()) and _GARBLED.search(name):
            meant = '' if '\ufffd' in name else name.encode().decode('gb2312', 'replace')
            if '\ufffd' not in meant:
                raise UserError(
                    f'{root} has the class {name!r}, which looks like {meant or "a name"} saved as GBK. '
                    'Save the file that names it as UTF-8, or give the name with --classes if it is right.'
                )


def _plain(name: str) -> str:
    return re.sub(r'[\s_\-\x00-\x1f\u200b\ufeff]', '', unicodedata.normalize('NFKC', name).casefold())
