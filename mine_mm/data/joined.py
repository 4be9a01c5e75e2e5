"""Several data folders as one, each of which may label only some of the classes."""

import filecmp
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mine_mm.data.index import DataIndex
from mine_mm.data.naming import SPLITS
from mine_mm.data.records import Box, LabelledImage
from mine_mm.errors import UserError

MOST_REPEATS = 1000


@dataclass
class JoinedIndex(DataIndex):
    """`parts` are the folders as each was read."""

    parts: list[DataIndex] = field(default_factory=list)


def with_unlabelled(record: LabelledImage, names: Collection[str]) -> LabelledImage:
    """Cover the image with a crowd box of each class in `names`, which is then neither taught as absent nor scored."""
    covers = (Box(name, 0, 0, record.width, record.height, crowd=True) for name in names)
    return record._replace(boxes=(*record.boxes, *covers))


def join_indexes(parts: Sequence[DataIndex], weights: Sequence[float], wanted: Sequence[str] | None) -> JoinedIndex:
    """Classes are joined by name, whatever its case, and `wanted` picks some.

    An epoch shows each training image of the lightest folder once, and the others' as many times more as they weigh.
    """
    if any(part.legend or part.sequences for part in parts):
        raise UserError('Several --data folders can be joined if they hold boxes or pairs. Put masks or frames in one.')
    if max(weights) > MOST_REPEATS * min(weights):
        raise UserError(f'data.weights differ more than {MOST_REPEATS}-fold. Bring them closer.')
    spelling: dict[str, str] = {}
    for name in wanted or (name for part in parts for name in part.classes):
        spelling.setdefault(name.casefold(), name)
    labelled = [{spelling.get(name.casefold()) for name in part.classes} for part in parts]
    if unknown := [name for name in spelling.values() if not any(name in names for names in labelled)]:
        raise UserError(f'No folder has the class {unknown[0]!r}. They have {[list(p.classes) for p in parts]}.')

    joined = JoinedIndex(parts[0].root, ' and '.join(dict.fromkeys(p.format for p in parts)), {}, parts=list(parts))
    joined.classes, joined.split_was_made = tuple(spelling.values()), any(part.split_was_made for part in parts)
    leaked = _scored_elsewhere(parts)
    for part, names, weight in zip(parts, labelled, weights, strict=True):
        missing = [name for name in joined.classes if name not in names]
        if missing and len(missing) == len(joined.classes):
            raise UserError(f'{part.root} labels none of {missing}. Leave it out, or name one of {list(part.classes)}.')
        joined.problems += part.problems
        joined.notes += part.notes
        if missing:
            joined.notes.append(f'{part.root} does not label {", ".join(missing)}: not taught or scored there.')
        for split, records in part.splits.items():
            records = [_renamed(record, spelling, missing) for record in records]
            if split == 'train':
                records = _repeated([each for each in records if each.image not in leaked], weight / min(weights))
            joined.splits.setdefault(split, []).extend(records)
    joined.splits = {split: joined.splits[split] for split in SPLITS if joined.splits.get(split)}
    if leaked:
        joined.notes.append(f'{len(leaked)} training images are scored in another folder, and are not trained on.')
    return joined


def _renamed(record: Any, spelling: dict[str, str], missing: Collection[str]) -> Any:
    if not isinstance(record, LabelledImage):
        return record
    boxes = [box._replace(label=name) for box in record.boxes if (name := spelling.get(box.label.casefold()))]
    return with_unlabelled(record._replace(boxes=tuple(boxes)), missing)


def _repeated[Record](records: list[Record], times: float) -> list[Record]:
    return [each for place, each in enumerate(records) for _ in range(int((place + 1) * times) - int(place * times))]


def _scored_elsewhere(parts: Sequence[DataIndex]) -> set[Path]:
    """The training images that have a byte-identical copy in a val or test split."""
    scored = defaultdict(list)
    for record in (record for part in parts for split in ('val', 'test') for record in part.splits.get(split, ())):
        scored[record.image.stat().st_size].append(record.image)
    return {
        record.image
        for part in parts
        for record in part.splits.get('train', ())
        if any(filecmp.cmp(record.image, other, shallow=False) for other in scored.get(record.image.stat().st_size, ()))
    }
