"""Running a network over a large image in tiles, with no seam."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

OVERLAP = 0.25  # the least, as a share of a tile


def _spans(length: int, tile: int) -> list[slice]:
    count = max(math.ceil((length - tile) / (tile * (1 - OVERLAP))), 0) + 1
    starts = [round(i * (length - tile) / (count - 1)) for i in range(count)] if count > 1 else [0]
    return [slice(start, min(start + tile, length)) for start in starts]


def in_tiles(network: Callable[[Tensor], Tensor], image: Tensor, tile: int) -> Tensor:
    """Each tile's weight falls smoothly to its edge, so tiles that their norms set apart fade together."""
    if max(image.shape[2:]) <= tile:
        return network(image)
    total, weights = torch.zeros_like(image), torch.zeros_like(image[:1, :1])
    for rows in _spans(image.shape[2], tile):
        for columns in _spans(image.shape[3], tile):
            result = network(image[..., rows, columns])
            down, across = (
                ((torch.arange(n, device=image.device) + 0.5) * math.pi / n).sin() for n in result.shape[2:]
            )
            total[..., rows, columns] += result * (weight := down[:, None] * across)
            weights[..., rows, columns] += weight
    return total / weights
