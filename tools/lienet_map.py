"""Whether a trained LIENet adapts its curve, or has collapsed to one: its map on each folder of pictures."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch

from mine_mm.apis.checkpoint_model import CheckpointModel
from mine_mm.data.images import read_image


@torch.no_grad()
def main(checkpoint: Path, folders: Sequence[Path]) -> None:
    model = CheckpointModel(checkpoint)
    for folder in folders:
        rows = []
        for file in sorted(folder.iterdir()):
            image = model.batch(read_image(file))['inputs']
            weights = model.network.estimate_map(image)
            enhanced = model.network.apply_map(image, weights)
            rows.append(torch.stack([weights.mean(), weights.mean(1).std(), image.mean(), enhanced.mean()]))
        mean, within, before, after = (table := torch.stack(rows)).mean(0)
        print(
            f'{folder}, {len(rows)} pictures: the map is {mean:.3f}, and deviates by {table[:, 0].std():.3f} between '
            f'pictures and {within:.3f} within one. The mean level goes from {before:.2f} to {after:.2f}.'
        )


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('checkpoint', type=Path)
    parser.add_argument('folders', nargs='+', type=Path)
    main(**vars(parser.parse_args()))
