"""Write the `night` protocol's folder, in YOLO's format, from MSRS (Tang et al., 2022).

It takes the visible-light frames whose names end in `N`, and keeps MSRS's own `train` and `test` splits. A person's box
is that of an 8-connected part of mask value 2. So people who touch share a box, and a half-hidden one may have two.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import read_image
from mine_mm.data.labels.writers import write_classes, write_yolo
from mine_mm.data.records import Box

CLASSES = ('person',)
PERSON = 2  # in MSRS's masks
JPEG_QUALITY = 95  # the frames are dark, so their detail lies in a few grey levels


def people_in(mask: np.ndarray) -> list[Box]:
    parts = cv2.connectedComponentsWithStats((mask == PERSON).astype(np.uint8), connectivity=8)[2][1:]
    return [Box(CLASSES[0], x, y, x + width, y + height) for x, y, width, height, _ in parts.tolist()]


def write_split(source: Path, out: Path) -> int:
    images, labels = (out / kind / source.name for kind in ('images', 'labels'))
    images.mkdir(parents=True)
    labels.mkdir(parents=True)
    frames = sorted((source / 'vi').glob('*N.png'))
    for frame in frames:
        image, name = read_image(frame), f'{frame.stem}.jpg'
        mask = read_image(source / 'Segmentation_labels' / frame.name)[..., 0]
        (images / name).write_bytes(cv2.imencode('.jpg', image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes())
        write_yolo(labels / f'{frame.stem}.txt', name, image.shape[1::-1], people_in(mask), CLASSES)
    return len(frames)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('msrs', type=Path, help="the folder with MSRS's train/ and test/")
    parser.add_argument('out', type=Path, help='a new folder')
    args = parser.parse_args()
    if not all((args.msrs / split / 'vi').is_dir() for split in ('train', 'test')):
        parser.error(f'{args.msrs} has no train/vi and test/vi.')
    if args.out.exists():
        parser.error(f'{args.out} exists. Name a new folder.')
    for split in ('train', 'test'):
        print(f'{split}: {write_split(args.msrs / split, args.out)} frames')
    write_classes(args.out, CLASSES)
