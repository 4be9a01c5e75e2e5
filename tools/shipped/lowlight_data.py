"""Write the training pairs of the shipped `lowlight` model, from the train splits of real pairs and of lit photos.

LOL's noise is a still camera's, fine and uncompressed. A video camera's is coarse, so the photos are given that.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import read_image, write_image
from mine_mm.data.pairs import read_image_data

SIDE = 192


def _grain(rng: np.random.Generator, channels: int, coarseness: float) -> np.ndarray:
    noise = cv2.GaussianBlur(rng.standard_normal((SIDE, SIDE, channels), np.float32), (0, 0), coarseness)
    return np.atleast_3d(noise / noise.std())


def _filmed_in_the_dark(rng: np.random.Generator, photo: np.ndarray) -> np.ndarray:
    lit, gain = photo / np.float32(255), 2 ** rng.uniform(2, 5.2)
    dark = 255 * lit / (lit + gain * (1 - rng.uniform(0.3, 1) * lit))
    noise = _grain(rng, 1, rng.uniform(0.3, 1.3)) + rng.uniform(0.3, 1.3) * _grain(rng, 3, rng.uniform(0.6, 3))
    dark = (dark + rng.uniform(0.1, 1.8) * np.sqrt(1 + dark / 30) * noise).round().clip(0, 255).astype(np.uint8)
    _, packed = cv2.imencode('.jpg', dark, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(80, 100))])
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))


def _crops(rng: np.random.Generator, *pictures: np.ndarray) -> list[np.ndarray]:
    top, left = rng.integers(np.array(pictures[0].shape[:2]) - SIDE + 1)
    return [picture[top : top + SIDE, left : left + SIDE] for picture in pictures]


def main(pairs: Path, photos: Path, out: Path, count: int) -> None:
    rng = np.random.default_rng(0)
    real = [[read_image(file) for file in each if file] for each in read_image_data(pairs).splits['train']]
    lit = [read_image(each.image) for each in read_image_data(photos).splits['train']]
    lit = [photo for photo in lit if min(photo.shape[:2]) >= SIDE and 70 < photo.mean() < 160]
    for split, total in dict(train=count, val=max(count // 100, 1)).items():
        for number in range(total):
            if number % 2:
                given, wanted = _crops(rng, *real[rng.integers(len(real))])
            else:
                (wanted,) = _crops(rng, lit[rng.integers(len(lit))])
                given = _filmed_in_the_dark(rng, wanted)
            for side, picture in dict(low=given, high=wanted).items():
                write_image(out / split / side / f'{split}_{number:05d}.png', picture)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('pairs', type=Path)
    parser.add_argument('photos', type=Path)
    parser.add_argument('--out', type=Path, required=True)
    parser.add_argument('--count', type=int, default=1600)
    main(**vars(parser.parse_args()))
