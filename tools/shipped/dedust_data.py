"""Write the training pairs of the shipped `dedust` model, from the train splits of hazy and of clear pictures.

The clear pictures are of several kinds, cropped and dimmed, or the model takes any scene of low contrast for dust.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mine_mm.data.images import read_image, write_image
from mine_mm.data.pairs import read_image_data
from mine_mm.datasets.transforms import DustMistSynthesis
from mine_mm.imaging.draw import resize_within

WIDTH, HEIGHT = 224, 160
DUST = DustMistSynthesis(['low', 'high', 'mist', 'fog', 'fog', 'fog'])


def _pairs(folder: Path) -> list[list[np.ndarray]]:
    """Each image with its reference, or with itself."""
    records = read_image_data(folder).splits['train']
    return [[resize_within(read_image(file or each.image), 640, 640) for file in each] for each in records]


def _view(rng: np.random.Generator, pair: Sequence[np.ndarray]) -> list[np.ndarray]:
    size = np.array(pair[0].shape[1::-1])
    extent = (np.min(size / (WIDTH, HEIGHT)) * rng.uniform(0.45, 1) * np.array([WIDTH, HEIGHT])).astype(int)
    (left, top), gain = rng.integers(size - extent + 1), rng.choice([1, rng.uniform(0.5, 1.15)])
    crops = (picture[top : top + extent[1], left : left + extent[0]] for picture in pair)
    return [
        cv2.convertScaleAbs(cv2.resize(crop, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), alpha=float(gain))
        for crop in crops
    ]


def main(haze: Path, clear: Sequence[Path], out: Path, count: int) -> None:
    rng, hazy = np.random.default_rng(0), _pairs(haze)
    sources = [hazy, *map(_pairs, clear)]
    chances = np.sqrt([len(source) for source in sources])
    for split, total in dict(train=count, val=max(count // 100, 1)).items():
        for number in range(total):
            source = sources[rng.choice(len(sources), p=chances / chances.sum())]
            given, wanted = _view(rng, source[rng.integers(len(source))])
            if rng.uniform() < 0.35:
                given = wanted
            elif source is hazy:  # real haze, thinned
                given = cv2.addWeighted(given, share := rng.uniform(0.1, 0.7), wanted, 1 - share, 0)
            else:
                given = DUST.degrade(wanted, rng, rng)
            for side, picture in dict(hazy=given, clear=wanted).items():
                write_image(out / split / side / f'{split}_{number:05d}.png', picture)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('haze', type=Path)
    parser.add_argument('clear', nargs='+', type=Path)
    parser.add_argument('--out', type=Path, required=True)
    parser.add_argument('--count', type=int, default=4500)
    main(**vars(parser.parse_args()))
