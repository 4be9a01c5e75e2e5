"""Times each command, as a whole process, on small and large inputs, and on one input and ten times as much.

The inputs are made from the photos of a folder, and kept in --out.
"""

import argparse
import itertools
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
from turns import Contender

from mine_mm.data.images import read_image, write_image
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.listing import list_folder
from mine_mm.data.records import Box
from mine_mm.data.video.files import writing_video

RATE, CLASSES = 10, ('person', 'helmet')
SMALL, LARGE, CROWD = 'small.jpg', 'large.jpg', 'crowd/0.jpg'
FOLDERS, VIDEOS = ('folder200', 'folder2000'), ('1min.mp4', '10min.mp4')
JOBS = {
    'export workers --backend openvino --out {}': ['exported'],
    'doctor {}': [''],
    'config yolov8_n_cpu --data {} --out out/config.py': FOLDERS,
    'predict workers {} --out out': [SMALL, LARGE, CROWD, *FOLDERS, *VIDEOS],
    'predict exported {} --out out': [SMALL, LARGE, *FOLDERS],
    'predict lowlight {} --out out': [SMALL, LARGE],
    'predict dedust {} --out out': [SMALL, LARGE],
    'predict smoke {} --out out': VIDEOS,
    'Inferencer workers {}': [SMALL, LARGE, CROWD, *FOLDERS, *VIDEOS],
    'watch exported {} --out out': VIDEOS,
    'check {} --sheet out/sheet.jpg': ['crowd', *FOLDERS],
    'test shipped_workers workers --data {} --work-dir out --cfg-options degradation=None': ['crowd', *FOLDERS],
    'train yolov8-swift_t_cpu --data {} --epochs 1 --work-dir out': ['crowd', *FOLDERS],
    'benchmark haze --data {} --rows CLAHE --out out': ['pairs20', 'pairs200'],
    'frames {} --out out': VIDEOS,
    'fuse {} --out out': VIDEOS,
    'degrade {} --out out': FOLDERS,
    'analyze {} --out out/figure.png': [SMALL, LARGE],
}


def write_labelled(file: Path, picture: np.ndarray, boxes: list[Box]) -> None:
    write_image(file, picture)
    write_yolo(file.with_suffix('.txt'), file.name, picture.shape[1::-1], boxes, CLASSES)
    write_classes(file.parent, CLASSES)


def write_inputs(photos: list[np.ndarray]) -> None:
    """The labels only give the commands work to do."""
    write_image(LARGE, cv2.resize(photos[0], (2560, 1920)))
    for number in range(5):
        cells = [cv2.resize(photos[(number + cell) % len(photos)], (102, 96)) for cell in range(500)]
        sheet = np.vstack([np.hstack(cells[start : start + 25]) for start in range(0, 500, 25)])
        corners = itertools.product(range(0, 2550, 102), range(0, 1920, 96))
        write_labelled(Path(f'crowd/{number}.jpg'), sheet, [Box('person', x, y, x + 90, y + 90) for x, y in corners])
    for count in (200, 2000):
        for number, photo in zip(range(count), itertools.cycle(photos)):
            picture = np.roll(photo, number // len(photos), 1)
            write_labelled(Path(f'folder{count}/{number}.jpg'), picture, [Box(CLASSES[number % 2], 9, 9, 99, 99)])
            if number < count // 10:
                write_image(f'pairs{count // 10}/val/clear/{number}.jpg', picture)
                write_image(f'pairs{count // 10}/val/hazy/{number}.jpg', picture // 2 + 90)
    for minutes in (1, 10):
        with writing_video(Path(f'{minutes}min.mp4'), 1 / RATE) as add:
            for number in range(60 * minutes * RATE):
                add(np.roll(cv2.resize(photos[number // 50 % len(photos)], (640, 360)), number % 50, 1), number / RATE)
    write_image(SMALL, cv2.resize(photos[0], (320, 240)))


def measure(job: str, given: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    shutil.rmtree(given if job.startswith('export') else 'out', ignore_errors=True)
    name, *words = job.format(given).split()
    contender = (
        Contender('ours.stream', (*words,)) if name == 'Inferencer' else Contender('ours.command', (name, *words))
    )
    answer = contender.once()
    return answer['seconds'], answer['megabytes']


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('photos', type=Path, help='a folder of photos of workers')
    parser.add_argument('--only', nargs='+', default=[''], metavar='START', help='the jobs that start with these words')
    parser.add_argument('--out', type=Path, default=Path('work_dirs', 'wide'))
    args = parser.parse_args()
    files = list_folder(args.photos.absolute()).images[:200]
    args.out.mkdir(parents=True, exist_ok=True)
    os.chdir(args.out)
    if not Path(SMALL).exists():
        write_inputs(list(map(read_image, files)))
    for job, inputs in JOBS.items():
        for given in (given for given in inputs if job.format(given).startswith(tuple(args.only))):
            seconds, megabytes = measure(job, given)
            print(f'{seconds:7.2f} s {megabytes:6.0f} MB  {job.format(given)}', flush=True)
