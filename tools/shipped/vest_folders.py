"""Cut `hardhat-workers` into the folders of a user who adds a class, `vest`, and labels nothing else in those photos.

`known` labels people and helmets, and `vests` other photos. `mixed` is both in one folder, whose missing boxes then
count as absent. `scored` is the val split, with all three classes.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from mine_mm.data.detection import read_detection_data
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.records import LabelledImage

CLASSES = ('person', 'helmet', 'vest')
PHOTOS = 150  # in each of the two folders


def write(folder: Path, records: Sequence[LabelledImage], labelled: Sequence[str], classes: Sequence[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_classes(folder, classes)
    for record in records:
        shutil.copy(record.image, folder)
        boxes, size = [box for box in record.boxes if box.label in labelled], (record.width, record.height)
        write_yolo(folder / f'{record.image.stem}.txt', record.image.name, size, boxes, classes)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('data', type=Path)
    parser.add_argument('out', type=Path)
    args = parser.parse_args()
    splits = read_detection_data(args.data).splits
    for name, photos, own in (('known', splits['train'][::2], CLASSES[:2]), ('vests', splits['train'][1::2], ['vest'])):
        write(args.out / name, photos[:PHOTOS], own, own)
        write(args.out / 'mixed', photos[:PHOTOS], own, CLASSES)
    write(args.out / 'scored', splits['val'], CLASSES, CLASSES)
