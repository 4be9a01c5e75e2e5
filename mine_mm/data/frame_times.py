"""When a folder's frames were taken: from `frames.csv`, or else from the numbers in their names."""

import csv
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from mine_mm.data.lookup import stem_of
from mine_mm.data.records import BadFile, Problem, Report
from mine_mm.data.text import MAX_LIST_BYTES, read_lines

TIMES_FILE = 'frames.csv'
GAP = 1.5  # of the usual step between frames
_COUNTER = re.compile(r'(.*?)(?:(?<!\d)(\d\d)[-_:.](\d\d)[-_:.](\d\d)|(\d+))(\D*)')  # a clock, or the last number


class Run(NamedTuple):
    """Frames without a gap, in order. The runs of one recording share their `sequence`."""

    sequence: Path
    frames: tuple[Path, ...]
    seconds: tuple[float, ...] | None
    interval: float | None  # the usual time between the sequence's frames


def is_gap(step: float, usual: float) -> bool:
    return not 0 < step <= GAP * usual


def runs_in(folder: Path, images: Sequence[Path], times_file: Path | None, report: Report) -> list[Run]:
    """The runs among a folder's images. An image whose time is in doubt is in none, and is reported."""
    if times_file:
        try:
            times = _read_times(times_file)
        except BadFile as error:
            report.problems.append(error.problem)
            return []
        message = f'is not in {times_file}. Add its time there, or move it out of the folder.'
        report.problems += [Problem(image, None, message) for image in images if stem_of(image.name) not in times]
        timed = [(times[stem], image) for image in images if (stem := stem_of(image.name)) in times]
        return list(_cut(folder, timed, _usual_step(times.values()), in_seconds=True))
    recordings: dict[str, list[tuple[float, Path]]] = defaultdict(list)
    for image in images:
        name, position = _read_name(image)
        recordings[name].append((position, image))
    return [
        run
        for name, frames in recordings.items()
        for run in _cut(folder / name, frames, _usual_step(position for position, _ in frames), in_seconds=False)
    ]


@contextmanager
def writing_times(folder: Path) -> Iterator[Any]:
    """A CSV writer for rows of a file's name and its seconds."""
    with (folder / TIMES_FILE).open('w', encoding='utf-8', errors='surrogateescape', newline='') as file:
        writer = csv.writer(file)
        writer.writerow(['file', 'seconds'])
        yield writer


def _read_name(image: Path) -> tuple[str, int]:
    """What a frame's name shares with its neighbours', and its place among them."""
    stem = stem_of(image.name.partition('.rf.')[0]).removesuffix('_jpg').removesuffix('_png')  # Roboflow's additions
    if not (match := _COUNTER.fullmatch(stem)):
        return stem, 0
    before, hours, minutes, seconds, number, after = match.groups()
    return f'{before}#{after}', int(number) if number else 3600 * int(hours) + 60 * int(minutes) + int(seconds)


def _usual_step(positions: Iterable[float]) -> float | None:
    steps = [later - earlier for earlier, later in pairwise(sorted(set(positions)))]
    return statistics.median_low(steps) if steps else None


def _cut(sequence: Path, frames: list[tuple[float, Path]], usual: float | None, *, in_seconds: bool) -> Iterator[Run]:
    frames = sorted(frames)
    starts = [i for i in range(len(frames)) if not i or is_gap(frames[i][0] - frames[i - 1][0], usual or 0)]
    for start, end in pairwise([*starts, len(frames)]):
        positions, images = zip(*frames[start:end], strict=True)
        yield Run(sequence, images, *((positions, usual) if in_seconds else (None, None)))


def _read_times(file: Path) -> dict[str, float]:
    """Seconds by stem, so that converting the frames to another format does not outdate the file."""
    lines = read_lines(file, MAX_LIST_BYTES)
    delimiter = max(',;\t', key=''.join(lines[:1]).count)
    rows = csv.DictReader(lines, delimiter=delimiter, skipinitialspace=True)
    times: dict[str, float] = {}
    try:
        rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
        if not {'file', 'seconds'} <= set(rows.fieldnames):
            raise BadFile(file, 1, 'does not start with the line "file,seconds". Make that its first.')
        for row in rows:
            name, text = (row['file'] or '').strip(), (row['seconds'] or '').strip()
            text = text.replace(',', '.') if delimiter == ';' else text  # where spreadsheets write 0,04
            if not (name or text):
                continue
            if any(row.get(None, ())) or not name or not math.isfinite(seconds := float(text)):
                raise ValueError
            if times.setdefault(stem_of(name), seconds) != seconds:
                raise BadFile(file, rows.line_num, f'gives {name} a second time. Keep one of the two lines.')
    except ValueError, csv.Error:
        raise BadFile(
            file, rows.line_num, 'should be a name and its seconds, such as 0001.png,0.04. Mend it.'
        ) from None
    return times
