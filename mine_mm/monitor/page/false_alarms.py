"""The clean frames of false alarms, as data to correct and to train on."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

from mine_mm.data.images import read_image
from mine_mm.data.label_writers import write_classes, write_yolo
from mine_mm.data.labels.model_labelled import RECORD_FILE, add_entries, digest, read_entries
from mine_mm.data.records import Box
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


def _clean(out: Path, event: Event) -> Path:
    if not NAME.fullmatch(str(event.get('clean'))):
        raise UserError('This event has no clean picture.')
    return out / event['clean']


def keep(out: Path, event: Event) -> Path:
    """Gives the image. Its label file comes first, since an image without one would pass for one without objects."""
    clean = _clean(out, event)
    if not (clean.is_file() and clean.with_suffix('.json').is_file()):
        raise UserError('Its picture has been deleted to keep under the quota.')
    labels = json.loads(clean.with_suffix('.json').read_bytes())
    (folder := _folder(out, labels)).mkdir(parents=True, exist_ok=True)
    image, file = folder / clean.name, folder / clean.with_suffix('.txt').name
    if 'classes' in labels and not file.exists():
        if not (folder / 'classes.txt').exists():
            write_classes(folder, labels['classes'])
        boxes = [Box(each['label'], *each['box']) for each in labels['detections']]
        write_yolo(file, image.name, read_image(clean).shape[1::-1], boxes, labels['classes'])
        about = dict(labels=file.name, sha256=digest(file), format='yolo', model=labels['model'])
        add_entries(folder, [dict(image=image.name, source=event['camera'], seconds=event.get('seconds'), **about)])
    if not image.exists():
        shutil.copyfile(clean, image)
    return image


def withdraw(out: Path, event: Event) -> None:
    """A frame whose labels someone has corrected stays."""
    for image in (out / FOLDER).glob(f'*/{_clean(out, event).name}'):
        file, record = image.with_suffix('.txt'), image.with_name(RECORD_FILE)
        written = (
            {entry['sha256'] for entry in read_entries(record) if entry['labels'] == file.name}
            if record.exists()
            else ()
        )
        if file.exists() and digest(file) not in written:
            raise UserError(f'{file} has been corrected since. Delete it and its picture by hand, if they are wrong.')
        image.unlink()
        file.unlink(missing_ok=True)
