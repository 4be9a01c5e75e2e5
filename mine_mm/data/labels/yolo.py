"""YOLO: a text file for each image, with a class id and normalised coordinates on each line."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from mine_mm.data.labels.base import Corners, ImageLabels, LabelSet, bounds, numbers
from mine_mm.data.labels.matching import match_images
from mine_mm.data.labels.yolo_settings import YoloSettings, is_class_list, read_class_list
from mine_mm.data.listing import Listing
from mine_mm.data.lookup import stem_of
from mine_mm.data.naming import fold, list_split
from mine_mm.data.records import BadFile, Progress
from mine_mm.data.text import MAX_LABEL_BYTES, read_lines, read_text

_FIRST_ROW = re.compile(r'\s*\d+(\.0*)?([ \t]+[-+.\deE]+){4}')
_OVERHANG = 0.5  # a coordinate further outside 0..1 than this is not normalised


def is_yolo_file(file: Path, image_stems: Collection[str]) -> bool:
    """Whether a text file holds labels rather than a list, class names or prose."""
    if stem_of(file.stem) in image_stems:
        return True
    if is_class_list(file) or list_split(file):
        return False
    try:
        text = read_text(file, MAX_LABEL_BYTES)
    except BadFile:
        return False
    return bool(_FIRST_ROW.match(text)) or (not text and 'labels' in map(fold, file.parts[-3:-1]))


def read_yolo(
    files: Sequence[Path], listing: Listing, settings: YoloSettings | None, progress: Progress, outlines: bool
) -> LabelSet:
    names = _class_names({file.parent for file in files}, listing, settings)
    has_keypoints = bool(settings and settings.has_keypoints)
    read = [_read_file(file, names[file.parent], has_keypoints, outlines) for file in progress(files, 'Reading labels')]
    labels = match_images('yolo', read, listing)
    labels.classes = [name for folder in sorted(names) for name in names[folder].values()]
    labels.stated_splits = settings.splits if settings else {}
    return labels


def _class_names(folders: set[Path], listing: Listing, settings: YoloSettings | None) -> dict[Path, dict[int, str]]:
    """The names for each folder of labels: the YAML file's, or else those of the nearest list, as labelImg saves it."""
    if settings and settings.names:
        return dict.fromkeys(folders, settings.names)
    files = [file for file in listing.files['txt'] + listing.files['names'] if is_class_list(file)]
    lists = {file: read_class_list(file) for file in files}
    by_folder = {file.parent: file for file in sorted(files, key=lambda file: fold(file.name) == 'classes.txt')}
    names = {}
    for folder in folders:
        nearest = next((by_folder[above] for above in (folder, *folder.parents) if above in by_folder), None)
        if nearest is None and (other := next((file for file in files if lists[file] != lists[files[0]]), None)):
            raise BadFile(files[0], None, f'differs from {other}. Put the right one in {folder} as classes.txt.')
        names[folder] = lists[nearest or files[0]] if files else {}
        if settings and settings.count and not files:
            names[folder] = {number: f'class_{number}' for number in range(settings.count)}
        elif settings and settings.count not in (None, len(names[folder])):
            message = f'"nc" is {settings.count}, but {nearest or files[0]} has {len(names[folder])} names.'
            raise BadFile(settings.file, None, f'{message} Correct one of the two.')
    return names


def _read_file(file: Path, names: Mapping[int, str], has_keypoints: bool, outlines: bool) -> ImageLabels:
    labels = ImageLabels(file, normalised=True)
    with labels.reading():
        for number, line in enumerate(read_lines(file, MAX_LABEL_BYTES), 1):
            if fields := line.partition('#')[0].split():
                with labels.reading(number):
                    class_id, *values = numbers(fields[:5] if has_keypoints else fields, 'the fields')
                    corners = _corners(values)
                    if not class_id.is_integer() or int(class_id) not in names:
                        raise ValueError(
                            f'class id {fields[0]} has no name ({len(names)} are known, counted from 0). '
                            'Correct it, or name it in data.yaml or classes.txt.'
                        )
                    outline = [values] if outlines and len(values) > 4 else None
                    labels.add(number, names[int(class_id)], corners, outline=outline)
    return labels


def _corners(values: Sequence[float]) -> Corners:
    if len(values) < 4 or len(values) % 2:
        raise ValueError(f'has {len(values) + 1} fields. Write "class cx cy w h", or a class and a polygon.')
    if min(values) < -_OVERHANG or max(values) > 1 + _OVERHANG:
        raise ValueError(
            f'{max(values, key=abs):g} is not between 0 and 1, so these look like pixel coordinates. '
            'Divide them by the width and height of the image.'
        )
    if len(values) > 4:
        return bounds(values)
    x, y, width, height = values
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2
