import itertools

import pytest
import torch

from mine_mm.models.enhancers import SCI, SelfCalibratedLoss
from mine_mm.models.enhancers.sci import TO_YUV, edge_aware_smoothness


def test_it_has_the_papers_size_and_never_darkens():
    torch.manual_seed(0)
    network, image = SCI().eval(), torch.rand(1, 3, 7, 5)
    assert sum(weight.numel() for weight in network.parameters()) == 258
    assert (network(image) >= image).all()


def test_the_smoothness_is_the_naive_sum_over_a_window():
    torch.manual_seed(0)
    image, light, total = torch.rand(1, 3, 5, 6) / 5, torch.rand(1, 3, 5, 6), 0
    for down, across in set(itertools.product(range(-2, 3), repeat=2)) - {(0, 0)}:
        terms = [
            (
                -(torch.tensor(TO_YUV) @ (image[0, :, y, x] - image[0, :, y + down, x + across])).square().sum() / 0.02
            ).exp()
            * (light[0, :, y, x] - light[0, :, y + down, x + across]).abs().mean()
            for y, x in itertools.product(range(5), range(6))
            if 0 <= y + down < 5 and 0 <= x + across < 6
        ]
        total += sum(terms) / len(terms)
    assert float(edge_aware_smoothness(image, light, 0.1)) == pytest.approx(float(total), rel=1e-4)


def test_the_loss_trains_the_calibration_too():
    network, loss = SCI(), SelfCalibratedLoss()
    sum(loss(network, torch.rand(2, 3, 8, 8) / 4)[1].values()).backward()
    assert all(weight.grad is not None for part in (network, loss) for weight in part.parameters())
