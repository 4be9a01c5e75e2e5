"""Writing a dark or dusty copy of a data set."""

import os
import shutil
import zlib
from pathlib import Path

import numpy as np
import yaml

from mine_mm.data.images import read_image, write_image
from mine_mm.data.labels.yolo_settings import YoloSettings, read_settings
from mine_mm.data.listing import existing, list_folder
from mine_mm.data.lookup import has_image_suffix
from mine_mm.data.masks.files import split_masks
from mine_mm.data.naming import split_named
from mine_mm.data.output_folders import new_folder
from mine_mm.data.pairs import find_pairs
from mine_mm.data.records import BadFile, Problem, Progress
from mine_mm.data.segmentation import has_masks
from mine_mm.data.text import MAX_LIST_BYTES, read_text
from mine_mm.data.threads import in_parallel
from mine_mm.data.video.sequences import Sequences, has_frames
from mine_mm.errors import UserError
from mine_mm.imaging.degradations import DustMist, LowLight


def write_degraded_copy(
    source: Path, out: Path, degradation: LowLight | DustMist, *, seed: int, sequences: bool, progress: Progress
) -> tuple[int, list[Problem]]:
    """Copy a folder with its photos degraded, and give their number and the files that could not be read.

    Names stay, so labels, masks, references and lists hold for the copy. The frames of a sequence share one draw. With
    seed 0, a still gets the draw that a test with the same `degradation` gives it.
    """
    if not (source := existing(source)).is_dir():
        raise UserError(f'{source} is a file. Give the folder that holds the images and their labels.')
    listing = list_folder(source)
    settings = read_settings(listing, None)
    named = [path for paths in settings.splits.values() for path in paths] if settings else []
    if outside := [path for path in [*named, *listing.images] if not path.is_relative_to(source)]:
        raise UserError(
            f'{outside[0]} is part of the data, and lies outside {source}. Give a folder that holds it all.'
        )
    photos = list(find_pairs(listing)) or (split_masks(listing)[0] if has_masks(listing) else listing.images)
    if not photos:
        raise UserError(f'{source} has no JPEG, PNG, BMP, TIFF or WebP images. Give the folder that holds them.')
    frames = Sequences(listing, photos) if sequences or has_frames(listing) else None
    if frames and frames.fused:
        raise UserError(f'{source} holds fused frames. Degrade the frames that they were made from, and fuse those.')

    def write_degraded(photo: Path) -> Problem | None:
        try:
            image = read_image(photo)
        except BadFile as error:
            return error.problem
        scene = moment = np.random.default_rng(zlib.crc32(image.data, seed % 2**32))
        if frames and photo in frames.places:
            name = frames.places[photo][0].sequence.relative_to(source).as_posix()
            scene = np.random.default_rng(zlib.crc32(os.fsencode(name), seed % 2**32))
        write_image(out / photo.relative_to(source), degradation.degrade(image, scene, moment))
        return None

    others = {file for files in listing.files.values() for file in files}.difference(photos, listing.files['video'])
    with new_folder(out, source):
        for file in others:
            (target := out / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        if settings:
            _point_at_copy(settings, source, out)
        problems = list(filter(None, in_parallel(write_degraded, progress(photos, 'Degrading'))))
    return len(photos) - len(problems), problems


def _point_at_copy(settings: YoloSettings, source: Path, out: Path) -> None:
    """A `data.yaml` with absolute paths would lead from the copy back to the clean images."""
    document = yaml.safe_load(settings.file.read_bytes())
    document = {key: value for key, value in document.items() if key != 'path' and not split_named(str(key))}
    for split, paths in settings.splits.items():
        entries = [Path(os.path.relpath(path, settings.file.parent)).as_posix() for path in paths]
        document[split] = entries if len(entries) > 1 else entries[0]
        for path in (path for path in paths if path.is_file() and not has_image_suffix(path.name)):  # a list
            lines = read_text(path, MAX_LIST_BYTES, 'surrogateescape').replace(f'{source}{os.sep}', '')
            (out / path.relative_to(source)).write_text(lines, encoding='utf-8', errors='surrogateescape')
    text = yaml.safe_dump(document | {'names': settings.names}, allow_unicode=True, sort_keys=False)
    (out / settings.file.relative_to(source)).write_text(text, encoding='utf-8')
