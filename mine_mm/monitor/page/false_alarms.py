"""The clean frames of false alarms, as data to correct and to train on."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

from mine_mm.data.images import read_image
from mine_mm.data.labels.model_labelled import RECORD_FILE, add_entries, digest, read_entries
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.records import Box
from mine_mm.data.video.frame_times import TIMES_FILE, writing_times
from mine_mm.errors import UserError

from ..events import Event
from ..evidence import NAME

FOLDER, UNLABELLED = 'false-alarms', 'to-label'


def _folder(out: Path, labels: dict[str, Any]) -> Path:
    """One for each model and list of classes, since a frame is labelled only for those."""
    if 'classes' not in labels:
        return out / FOLDER / UNLABELLED
    name = re.sub(r'\W', '-', Path(labels['model']).stem)[:40]
    return out / FOLDER / f'{name}-{sha256(ascii(labels["classes"]).encode()).hexdigest()[:6]}'


def _clean(event: Event) -> str:
    if not NAME.fullmatch(str(event.get('clean'))):
        raise UserError('This event has no clean picture.')
    return event['clean']


def _kept_file(out: Path, name: object) -> Path:
    if not (NAME.fullmatch(str(name)) and (out / str(name)).is_file()):
        raise UserError('Its picture has been deleted to keep under the quota.')
    return out / str(name)


def keep(out: Path, event: Event) -> Path:
    """Gives the folder to train on. The label file comes first: an image without one passes for one without objects.

    A fusing model's frame gets a folder of its own, with its neighbours.
    """
    clean = _kept_file(out, _clean(event))
    labels = json.loads(_kept_file(out, _clean(event).removesuffix('jpg') + 'json').read_bytes())
    window = [(_kept_file(out, name), seconds) for name, seconds in labels.get('window', [])]
    root, sources = _folder(out, labels), [source for source, _ in window] or [clean]
    (folder := root / clean.stem if window else root).mkdir(parents=True, exist_ok=True)
    image = folder / sources[len(sources) // 2].name
    if 'classes' in labels and not (file := image.with_suffix('.txt')).exists():
        if not (root / 'classes.txt').exists():
            write_classes(root, labels['classes'])
        boxes = [Box(each['label'], *each['box']) for each in labels['detections']]
        write_yolo(file, image.name, read_image(clean).shape[1::-1], boxes, labels['classes'])
        about = dict(labels=file.name, sha256=digest(file), format='yolo', model=labels['model'])
        add_entries(folder, [dict(image=image.name, source=event['camera'], seconds=event.get('seconds'), **about)])
    for source in sources:
        if not (folder / source.name).exists():
            shutil.copyfile(source, folder / source.name)
    if window:
        with writing_times(folder) as times:
            times.writerows((source.name, seconds) for source, seconds in window)
    return root


def _check_uncorrected(file: Path) -> None:
    entries = read_entries(record) if (record := file.with_name(RECORD_FILE)).exists() else []
    if not file.is_file() or (file.name, digest(file)) not in [(entry['labels'], entry['sha256']) for entry in entries]:
        raise UserError(f'{file} has been corrected since. Delete it and its picture by hand, if they are wrong.')


def withdraw(out: Path, event: Event) -> None:
    """A frame whose labels someone has corrected stays, whatever format their tool saved."""
    stem = Path(_clean(event)).stem
    for sequence in (out / FOLDER).glob(f'*/{stem}/'):
        for file in sequence.iterdir():
            if file.name not in (RECORD_FILE, TIMES_FILE) and not file.match(
                f'{stem.removesuffix("clean")}frame_?.jpg'
            ):
                _check_uncorrected(file)
        shutil.rmtree(sequence)
    for image in (out / FOLDER).glob(f'*/{stem}.jpg'):
        for file in (labels := [each for each in image.parent.glob(f'{stem}.*') if each != image]):
            _check_uncorrected(file)
        for file in (image, *labels):
            file.unlink()
