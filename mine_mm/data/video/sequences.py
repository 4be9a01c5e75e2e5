"""Folders of frames: which frames are neighbours, whether they are fused already, and whether they can be."""

import json
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import ImageFacts, read_image
from mine_mm.data.listing import Listing
from mine_mm.data.records import BadFile, Problem, Progress, Report
from mine_mm.data.text import MAX_SETTINGS_BYTES, read_json
from mine_mm.data.video.frame_times import NO_TIMES, TIMES_FILE, Run, runs_in
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion
from mine_mm.imaging.motion import grey

FUSION_FILE = 'fusion.json'
STILLS_FIX = 'Cut a video with `mine-mm frames`, or take a config without fusion.'
PAIRS_COMPARED = 5  # in each folder


def has_frames(listing: Listing) -> bool:
    """Whether the data says itself that its images are frames."""
    return bool(_named(listing, 'csv', TIMES_FILE) or _named(listing, 'json', FUSION_FILE))


def _named(listing: Listing, kind: str, name: str) -> dict[Path, Path]:
    return {file.parent: file for file in listing.files[kind] if file.name.lower() == name}


def write_fusion_file(folder: Path, fusion: Fusion) -> None:
    (folder / FUSION_FILE).write_text(json.dumps(fusion.to_setting(), indent=2) + '\n', encoding='utf-8')


class Sequences:
    """The runs of the folders that hold `images`. `fused` is how those were fused, if they were."""

    def __init__(self, listing: Listing, images: Iterable[Path], interval: float | None = None) -> None:
        """`interval` is the seconds between the frames of a folder that does not give its times."""
        folders: dict[Path, list[Path]] = {image.parent: [] for image in images}
        for image in listing.images:
            folders.get(image.parent, []).append(image)
        times = _named(listing, 'csv', TIMES_FILE)
        self.runs = [
            run
            for folder in sorted(folders)
            for run in runs_in(folder, folders[folder], times.get(folder), listing.report, interval)
        ]
        self.fused = _read_fusion(listing, folders)

    @cached_property
    def places(self) -> dict[Path, tuple[Run, int]]:
        return {frame: (run, position) for run in self.runs for position, frame in enumerate(run.frames)}

    def window(self, image: Path, fusion: Fusion) -> list[Path]:
        """The frames that are fused for `image`. They never cross a sequence or a gap."""
        run, position = self.places[image]
        return [run.frames[i] for i in fusion.window_of(position, run.times, fusion.step_at(run.interval))]

    def interval(self, images: Iterable[Path]) -> float | None:
        """The seconds between the frames around `images`, if all are known and nearly the same."""
        intervals = {self.places[image][0].interval or 0 for image in images}
        return statistics.median(intervals) if intervals and max(intervals) < 1.25 * min(intervals) else None

    def check_timed(self, fusion: Fusion) -> None:
        """A guess at the rate would show the model too little motion, or too much, and it would find nothing."""
        for run in self.runs:
            if fusion.seconds and not run.seconds:
                message = NO_TIMES.format(seconds=fusion.seconds, rate=f'--fps 25, or their times in a {TIMES_FILE}')
                raise BadFile(run.frames[0].parent, None, message)

    def keep_fusable(
        self,
        used: Collection[Path],
        facts: Mapping[Path, ImageFacts],
        report: Report,
        progress: Progress,
        fix: str = STILLS_FIX,
    ) -> None:
        """Report and drop the folders whose frames cannot be fused. A frame without `facts` becomes a gap."""
        by_folder: dict[Path, list[Run]] = defaultdict(list)
        for run in self.runs:
            by_folder[run.frames[0].parent] += _without(run, facts)
        self.runs = []
        for folder, runs in progress(list(by_folder.items()), 'Comparing frames'):
            try:
                _check_sizes(runs, facts)
                _check_related(folder, [run for run in runs if any(frame in used for frame in run.frames)], fix)
                self.runs += runs
            except BadFile as error:
                report.problems.append(error.problem)
        self.__dict__.pop('places', None)
        cut = [later.frames[0] for earlier, later in pairwise(self.runs) if earlier.sequence == later.sequence]
        timed = {run.frames[0] for run in self.runs if run.seconds}
        report.note(timed.intersection(cut), 'No window crosses the gaps in time before these frames')
        report.note(set(cut) - timed, f'Without a {TIMES_FILE}, a jump in the names is taken for a gap, before')


def _without(run: Run, whole: Collection[Path]) -> list[Run]:
    """The stretches of a run whose frames are all in `whole`."""
    breaks = [-1, *(i for i, frame in enumerate(run.frames) if frame not in whole), len(run.frames)]
    parts = [slice(start + 1, end) for start, end in pairwise(breaks) if end > start + 1]
    return [run._replace(frames=run.frames[part], seconds=run.seconds and run.seconds[part]) for part in parts]


def _check_sizes(runs: Iterable[Run], facts: Mapping[Path, ImageFacts]) -> None:
    for run in runs:
        for earlier, later in pairwise(run.frames):
            sizes = [f'{facts[frame].width}x{facts[frame].height}' for frame in (earlier, later)]
            if sizes[0] != sizes[1]:
                raise BadFile(
                    later,
                    None,
                    f'is {sizes[1]}, and the frame before it, {earlier.name}, is {sizes[0]}. Frames of mixed sizes '
                    'cannot be fused. Keep each recording in a folder of its own; unrelated stills need a config '
                    'without fusion.',
                )


def _check_related(folder: Path, runs: list[Run], fix: str) -> None:
    pairs = [pair for run in runs for pair in pairwise(run.frames)]
    if sum(len(run.frames) == 1 for run in runs) > len(pairs):
        cause = f'most have no neighbour by name or by {TIMES_FILE}'
    else:
        sample = pairs[:: max(len(pairs) // PAIRS_COMPARED, 1)][:PAIRS_COMPARED]
        if 2 * sum(_show_one_scene(*pair) for pair in sample) >= len(sample):
            return
        cause = 'neighbours show different scenes'
    raise BadFile(folder, None, f'seems to hold unrelated stills: {cause}. Fusion needs consecutive frames. {fix}')


def _show_one_scene(*files: Path) -> bool:
    """Whether two thumbnails are nearly equal, or alike but for their exposure."""
    first, second = (
        cv2.resize(grey(read_image(file)), (32, 24), interpolation=cv2.INTER_AREA).astype(float) for file in files
    )
    if np.median(abs(first - second)) < 3:
        return True
    return bool(((first - first.mean()) * (second - second.mean())).mean() > 0.6 * first.std() * second.std())


def _read_fusion(listing: Listing, folders: Iterable[Path]) -> Fusion | None:
    """What the nearest `fusion.json` in or above each folder says. They must agree."""
    files = _named(listing, 'json', FUSION_FILE)
    found: dict[Fusion | None, Path] = {}
    for folder in sorted(folders):
        file = next((files[above] for above in (folder, *folder.parents) if above in files), None)
        found.setdefault(_parse_fusion(file) if file else None, folder)
    recipes = {fusion and fusion.recipe: folder for fusion, folder in found.items()}
    if len(recipes) > 1:
        first, second, *_ = recipes.values()
        raise UserError(
            str(Problem(first, None, f'and {second} are not fused in the same way, as {FUSION_FILE} has it. '))
            + 'Fuse all of the data with the same settings, or none of it.'
        )
    return next(iter(found), None)


def _parse_fusion(file: Path) -> Fusion:
    setting = read_json(file, MAX_SETTINGS_BYTES)
    if not isinstance(setting, dict):
        raise BadFile(file, None, 'should hold settings such as {"method": "sum"}. Mend it.')
    try:
        return Fusion.from_setting(setting)
    except UserError as error:
        raise BadFile(file, None, str(error)) from None
