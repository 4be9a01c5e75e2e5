"""Each loss against its equation, written as loops."""

import itertools

import numpy as np
import pytest
import torch

from mine_mm.models.enhancers import LIENet
from mine_mm.models.losses.zero_reference_loss import ZeroReferenceLoss


def regions(image, size):
    _, height, width = image.shape
    return {
        (row, column): image[:, row * size : (row + 1) * size, column * size : (column + 1) * size].mean()
        for row in range(height // size)
        for column in range(width // size)
    }


def spatial(image, enhanced):
    before, after = regions(image, 4), regions(enhanced, 4)
    total = 0
    for row, column in before:
        for other in {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)} & before.keys():
            total += (abs(after[row, column] - after[other]) - abs(before[row, column] - before[other])) ** 2
    return total / len(before)


def smoothness(curve_map):
    channels, height, width = curve_map.shape
    total = 0
    for channel, y, x in np.ndindex(curve_map.shape):
        here = curve_map[channel, y, x]
        right, below = curve_map[channel, y, min(x + 1, width - 1)], curve_map[channel, min(y + 1, height - 1), x]
        total += (abs(right - here) + abs(below - here)) ** 2
    return total / (height * width) / (channels // 3)


@pytest.mark.parametrize('settings', [dict(), dict(curve='quadratic', passes=2)])
def test_the_four_terms_with_the_papers_weights(settings):
    torch.manual_seed(0)
    network = LIENet(**settings)
    images = torch.rand(2, 3, 32, 48) * torch.tensor([0.1, 0.3, 0.6]).view(3, 1, 1)
    with torch.no_grad():
        network.decoder[-1].weight *= 50  # a map that is far from flat
        enhanced, losses = ZeroReferenceLoss()(network, images)
        maps = network.estimate_map(images).double().numpy()
    images, enhanced = images.double().numpy(), enhanced.double().numpy()
    colour = [sum((p - q) ** 2 for p, q in itertools.combinations(out.mean((1, 2)), 2)) for out in enhanced]
    expected = dict(
        loss_spatial=np.mean([spatial(*pair) for pair in zip(images, enhanced, strict=True)]),
        loss_exposure=np.mean([abs(mean - 0.6) for out in enhanced for mean in regions(out, 16).values()]),
        loss_colour=0.5 * np.mean(colour),
        loss_smoothness=20 * np.mean([smoothness(curve_map) for curve_map in maps]),
    )
    assert {name: float(value) for name, value in losses.items()} == pytest.approx(expected, rel=1e-4)
