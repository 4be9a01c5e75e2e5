"""Write the four folders that the shipped `workers` learns from, each in COCO's format with the classes that it labels.

`coco-people` labels people. `coco-empty` has no people, and so no helmet or head either. `hard-hats` labels helmets and
bare heads, and `building-sites` all three. docs/models.md says where the inputs come from.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from mine_mm.data.threads import in_parallel

CLASSES = ('person', 'helmet', 'head')
EMPTY_IMAGES = 7000
LEAST_PERSON = 0.15  # of the height: in a 256-pixel copy, an image of smaller people shows little
HELMET_SHARE = 0.6  # Hard Hat Workers boxes a helmet with the face under it
SET_ASIDE = 300  # of its training images, to choose the threshold on
SAME_PICTURE = 0.93  # the correlation of two thumbnails


class Photo(NamedTuple):
    """`rows` are (index into CLASSES, cx, cy, width, height), in shares. `shape` is its true width and height."""

    file: Path
    rows: np.ndarray
    shape: Sequence[int] | None = None


def read_rows(file: Path) -> np.ndarray:
    return np.array(file.read_text().split() if file.is_file() else [], float).reshape(-1, 5)


def renumbered(rows: np.ndarray, names: dict[int, str]) -> np.ndarray:
    rows = rows[np.isin(rows[:, 0], list(names))]
    rows[:, 0] = [CLASSES.index(names[int(label)]) for label in rows[:, 0]]
    return rows


def true_shape(rows: np.ndarray, usual_shapes: np.ndarray) -> Sequence[int]:
    """The copy of COCO is stretched to a square. The commonest shape that puts every box on COCO's 0.01-pixel grid."""
    sides = np.arange(usual_shapes.max() + 1)[:, None, None]
    hundredths = 100 * sides * np.vstack([rows[:, 3:], rows[:, 1:3] - rows[:, 3:] / 2])  # (sides, values, 2)
    fits = (abs(hundredths - hundredths.round()) <= 0.8e-4 * sides).all(1)
    return usual_shapes[(fits[usual_shapes[:, 0], 0] & fits[usual_shapes[:, 1], 1]).argmax()].tolist()


def write_split(
    folder: Path, split: str, photos: Sequence[Photo], classes: Sequence[str], side: int, quality: int
) -> None:
    (folder / split).mkdir(parents=True)

    def copy(photo: Photo) -> tuple[int, int]:
        image = cv2.imread(photo.file)
        assert image is not None, photo.file
        shape = photo.shape or image.shape[1::-1]
        width, height = (round(each * min(side / max(shape), 1)) for each in shape)
        settings = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        cv2.imwrite(folder / split / photo.file.name, cv2.resize(image, (width, height)), settings)
        return width, height

    images: list[dict] = []
    boxes: list[dict] = []
    for number, (photo, size) in enumerate(zip(photos, in_parallel(copy, photos), strict=True)):
        images.append(dict(id=number, file_name=f'{split}/{photo.file.name}', width=size[0], height=size[1]))
        for label, x, y, width, height in photo.rows:
            bbox = (np.array([x - width / 2, y - height / 2, width, height]) * (size * 2)).round(2).tolist()
            if min(bbox[2:]) >= 1:
                boxes.append(dict(id=len(boxes), image_id=number, category_id=int(label), bbox=bbox, iscrowd=0))
    categories = [dict(id=CLASSES.index(name), name=name) for name in classes]
    (folder / f'{split}.json').write_text(json.dumps(dict(images=images, annotations=boxes, categories=categories)))
    print(f'{folder.name} {split}: {len(images)} images, {len(boxes)} boxes', flush=True)


def write_coco(images: Path, labels: Path, out: Path) -> None:
    counts = Counter(map(tuple, np.loadtxt(labels / 'train2017.shapes').astype(int).tolist()))
    usual_shapes = np.array([shape for shape, _ in counts.most_common()])
    people: list[Photo] = []
    empty: list[Photo] = []
    for file in sorted(images.glob('*.jpg')):
        rows = read_rows(labels / 'labels' / 'train2017' / f'{file.stem}.txt')
        persons = renumbered(rows, {0: 'person'})
        if persons[:, 4].max(initial=0) >= LEAST_PERSON or (not len(persons) and len(empty) < EMPTY_IMAGES):
            (people if len(persons) else empty).append(Photo(file, persons, true_shape(rows[:4], usual_shapes)))
    for name, photos, classes in (('coco-people', people, CLASSES[:1]), ('coco-empty', empty, CLASSES)):
        write_split(out / name, 'train', photos[SET_ASIDE:], classes, 288, 60)
        write_split(out / name, 'val', photos[:SET_ASIDE], classes, 288, 60)


def unlike(photos: Sequence[Photo], others: Sequence[Photo]) -> list[Photo]:
    """The photos that repeat none of `others`, as they are or mirrored."""

    def thumbnails(group: Iterable[Photo]) -> np.ndarray:
        greys = (cv2.imread(photo.file, cv2.IMREAD_REDUCED_GRAYSCALE_4) for photo in group)
        small = np.array(
            [cv2.resize(np.asarray(grey), (16, 16), interpolation=cv2.INTER_AREA) for grey in greys], float
        )
        small -= small.mean((1, 2), keepdims=True)
        return small / np.linalg.norm(small, axis=(1, 2), keepdims=True)

    theirs = thumbnails(others)
    likeness = np.tensordot(thumbnails(photos), np.concatenate([theirs, theirs[..., ::-1]]), ([1, 2], [1, 2])).max(1)
    return [photo for photo, most in zip(photos, likeness, strict=True) if most < SAME_PICTURE]


def write_helmets(hard_hats: Path, sites: Path, out: Path) -> None:
    """No training image repeats one that either set scores."""

    def hard_hat(file: Path) -> Photo:
        rows = renumbered(read_rows(file.parents[1] / 'labels' / f'{file.stem}.txt'), {0: 'head', 1: 'helmet'})
        is_helmet = rows[:, 0] == CLASSES.index('helmet')
        rows[is_helmet, 2] -= rows[is_helmet, 4] * (1 - HELMET_SHARE) / 2
        rows[is_helmet, 4] *= HELMET_SHARE
        return Photo(file, rows)

    def site(name: str) -> Photo:
        rows = read_rows(sites / 'labels' / f'{Path(name).stem}.txt')
        return Photo(sites / name, renumbered(rows, {0: 'helmet', 1: 'head', 3: 'person'}))

    hats, hats_test = ([*map(hard_hat, sorted((hard_hats / part / 'images').iterdir()))] for part in ('train', 'test'))
    site_train, site_val = ([*map(site, (sites / f'{part}.txt').read_text().split())] for part in ('train', 'val'))
    hats_val = hats[:: len(hats) // SET_ASIDE]
    scored = [*hats_test, *site_val, *hats_val]
    write_split(out / 'hard-hats', 'train', unlike(hats, scored), CLASSES[1:], 384, 70)
    write_split(out / 'hard-hats', 'val', hats_val, CLASSES[1:], 640, 85)
    write_split(out / 'hard-hats-test', 'test', hats_test, CLASSES[1:], 4096, 95)
    site_train = unlike(site_train, scored)
    write_split(out / 'building-sites', 'train', site_train[40:], CLASSES, 384, 80)
    write_split(out / 'building-sites', 'val', site_train[:40], CLASSES, 512, 85)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('coco_images', type=Path, help="train2017's images")
    parser.add_argument('coco_labels', type=Path, help='the folder of labels/train2017 and train2017.shapes')
    parser.add_argument('hard_hats', type=Path, help="Hard Hat Workers, with train and test in YOLO's format")
    parser.add_argument('sites', type=Path, help='hardhat-workers')
    parser.add_argument('--out', type=Path, required=True)
    args = parser.parse_args()
    write_helmets(args.hard_hats, args.sites, args.out)
    write_coco(args.coco_images, args.coco_labels, args.out)
