"""A data folder as read, whatever its format and task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mine_mm.data.listing import Listing
from mine_mm.data.masks.legend import Legend
from mine_mm.data.naming import SPLITS
from mine_mm.data.records import ImagePair, LabelledImage, MaskedImage, Problem
from mine_mm.data.splits.assignment import SplitAssignment
from mine_mm.data.splits.holdout import relative_name
from mine_mm.data.video.sequences import Sequences


@dataclass
class DataIndex[Record: (LabelledImage, MaskedImage, ImagePair)]:
    """A data folder as read. `splits` holds the usable records under `train`, `val` and `test`, where present.

    `problems` need the user's decision, `notes` say what reading decided, and `overlaps` are images that lay in two
    splits and were kept in one. `left_out` holds, by split, the records that a problem or an overlap removed. They are
    for counting only: the size of an image that could not be read is 0, and its boxes are as the label file has them.
    Where the images are frames, `sequences` holds their order, and `frame_counts` what became of the unlabelled ones.
    """

    root: Path
    format: str
    splits: dict[str, list[Record]]
    classes: tuple[str, ...] = ()
    split_was_made: bool = False
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    overlaps: list[Problem] = field(default_factory=list)
    left_out: dict[str, list[Record]] = field(default_factory=dict)
    legend: Legend | None = None
    sequences: Sequences | None = None
    frame_counts: dict[str, int] | None = None


def make_index[Record: (LabelledImage, MaskedImage, ImagePair)](
    listing: Listing,
    format: str,
    assignment: SplitAssignment,
    splits: Mapping[str, list[Record]],
    left_out: Mapping[str, list[Record]],
    classes: tuple[str, ...] = (),
) -> DataIndex[Record]:
    """The result of reading, without empty splits, and with its problems in the order of files and lines."""
    report = listing.report
    return DataIndex(
        root=listing.root,
        format=format,
        splits={split: splits[split] for split in SPLITS if splits.get(split)},
        classes=classes,
        split_was_made=assignment.was_made,
        problems=sorted(set(report.problems), key=lambda problem: (str(problem.file), problem.line or 0, problem[2])),
        notes=report.notes,
        overlaps=report.overlaps,
        left_out={split: left_out[split] for split in SPLITS if left_out.get(split)},
    )


def write_split_lists(index: DataIndex, folder: Path) -> dict[str, Path]:
    """Write `folder/<split>.txt`, relative to the data root. As `split_lists`, they bring the same splits back.

    All three are written: an empty list says that there is no such split, so that none is found or made.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lists = {split: folder / f'{split}.txt' for split in SPLITS}
    for split, file in lists.items():
        names = (relative_name(record.image, index.root) for record in index.splits.get(split, []))
        file.write_text(''.join(f'{name}\n' for name in names), encoding='utf-8', errors='surrogateescape')
    return lists
