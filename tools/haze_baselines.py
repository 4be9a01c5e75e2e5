"""PSNR and SSIM on a folder's val pairs of the input, of CLAHE, and of each reference's own mean colour."""

import argparse
from pathlib import Path

import numpy as np

import mine_mm.magic  # noqa: F401  (makes mmagic importable)
from mine_mm.data.images import read_image
from mine_mm.data.pairs import read_image_data
from mine_mm.imaging.clahe import equalise


def main(data: Path) -> None:
    from mmagic.evaluation.metrics import psnr, ssim

    pairs = [[read_image(str(file)) for file in pair] for pair in read_image_data(data).splits['val']]
    methods = {
        'input': lambda image, _: image,
        'CLAHE': lambda image, _: equalise(image),
        'flat colour': lambda _, reference: np.broadcast_to(reference.mean((0, 1)).round(), reference.shape),
    }
    for name, method in methods.items():
        results = [(reference, method(image, reference)) for image, reference in pairs]
        scores = np.mean([(psnr(*pair), ssim(*pair)) for pair in results], axis=0)
        print(f'{name:12} PSNR {scores[0]:.2f}  SSIM {scores[1]:.3f}')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('data', type=Path)
    main(parser.parse_args().data)
