"""When a folder's frames were taken: from `frames.csv`, or else from the numbers in their names."""

import csv
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from mine_mm.data.lookup import stem_of
from mine_mm.data.records import BadFile, Problem, Report
from mine_mm.data.text import MAX_LIST_BYTES, read_lines
from mine_mm.errors import UserError

TIMES_FILE = 'frames.csv'
GAP = 1.5  # of the usual step between frames
LEAST_GAP_SECONDS = 2.0
LONGEST_HABIT_SECONDS = 20.0
HABIT_LASTS = 4  # times its length
MOST_FPS = 1000
NO_TIMES = 'the frames have no times, and fusion takes them {seconds:g} s apart. Give their rate, as {rate}.'
_COUNTER = re.compile(r'(.*?)(?:(?<!\d)(\d\d)[-_:.](\d\d)[-_:.](\d\d)|(\d+))(\D*)')  # a clock, or the last number


class Run(NamedTuple):
    """Frames without a gap, in order. The runs of one recording share their `sequence`."""

    sequence: Path
    frames: tuple[Path, ...]
    seconds: tuple[float, ...] | None
    interval: float | None  # the usual time between the sequence's frames

    @property
    def times(self) -> Sequence[float]:
        """In seconds, or else in frames."""
        return self.seconds or range(len(self.frames))


class GapFinder:
    """Tells a break in a recording from dropped frames, a stutter or a lower rate, across which motion still shows.

    A gap is over `LEAST_GAP_SECONDS`, and well over both the `usual` step and the pauses that were made lately.
    """

    def __init__(self, usual: float) -> None:
        self.usual = usual
        self._last: float | None = None
        self._habits: list[tuple[float, float]] = []  # a pause's length, and when it is forgotten

    def is_gap_before(self, seconds: float) -> bool:
        """Give it each frame's time in turn."""
        last, self._last = self._last, seconds
        if last is None:
            return True
        step = seconds - last
        self._habits = [(length, until) for length, until in self._habits if last <= until]
        allowed = max(LEAST_GAP_SECONDS, GAP * self.usual, *(GAP * length for length, _ in self._habits))
        if LEAST_GAP_SECONDS / GAP < step <= LONGEST_HABIT_SECONDS:
            self._habits.append((step, seconds + HABIT_LASTS * step))
        return not 0 < step <= allowed


def interval_at(fps: float | None) -> float | None:
    if fps is not None and not 0 < fps <= MOST_FPS:
        raise UserError(f'The rate is {fps} frames a second. Make it over 0, and up to {MOST_FPS}.')
    return fps and 1 / fps


def usual_step(positions: Iterable[float]) -> float | None:
    steps = [later - earlier for earlier, later in pairwise(sorted(set(positions)))]
    return statistics.median_low(steps) if steps else None


def runs_in(
    folder: Path, images: Sequence[Path], times_file: Path | None, report: Report, interval: float | None = None
) -> list[Run]:
    """The runs among a folder's images. An image whose time is in doubt is in none, and is reported.

    Without a `times_file`, `interval` is the seconds that the usual step in the names stands for.
    """
    if times_file:
        try:
            times = _read_times(times_file)
        except BadFile as error:
            report.problems.append(error.problem)
            return []
        message = f'is not in {times_file}. Add its time there, or move it out of the folder.'
        report.problems += [Problem(image, None, message) for image in images if stem_of(image.name) not in times]
        timed = [(times[stem], image) for image in images if (stem := stem_of(image.name)) in times]
        return list(_cut_by_time(folder, timed, usual_step(times.values())))
    recordings: dict[str, list[tuple[float, Path]]] = defaultdict(list)
    for image in images:
        name, position = _read_name(image)
        recordings[name].append((position, image))
    return [run for name, frames in recordings.items() for run in _cut_by_name(folder / name, frames, interval)]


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


def _stretches(frames: list[tuple[float, Path]], is_start: Sequence[bool]) -> Iterator[tuple[Any, Any]]:
    """The positions and the images from each start to the next."""
    for start, end in pairwise([*compress(count(), is_start), len(frames)]):
        positions, images = zip(*frames[start:end], strict=True)
        yield positions, images


def _cut_by_time(sequence: Path, frames: list[tuple[float, Path]], usual: float | None) -> Iterator[Run]:
    frames, gaps = sorted(frames), GapFinder(usual or 0)
    for seconds, images in _stretches(frames, [gaps.is_gap_before(seconds) for seconds, _ in frames]):
        yield Run(sequence, images, seconds, usual)


def _cut_by_name(sequence: Path, frames: list[tuple[float, Path]], interval: float | None) -> Iterator[Run]:
    frames, usual = sorted(frames), usual_step(position for position, _ in frames) or 1
    if interval:
        timed = [(round((position - frames[0][0]) / usual * interval, 6), image) for position, image in frames]
        yield from _cut_by_time(sequence, timed, interval)
    else:
        jumps = (not 0 < later - earlier <= GAP * usual for (earlier, _), (later, _) in pairwise(frames))
        yield from (Run(sequence, images, None, None) for _, images in _stretches(frames, [True, *jumps]))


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
