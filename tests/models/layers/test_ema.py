import torch

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.models.layers import ExpMomentumEMA

from mine_mm.models.layers.ema import ForeachExpMomentumEMA


def test_it_averages_as_mmdets_does():
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm1d(4))
    averages = [kind(model, 0.01, gamma=3, update_buffers=True) for kind in (ExpMomentumEMA, ForeachExpMomentumEMA)]
    for _ in range(5):
        model(torch.randn(6, 3))
        torch.nn.init.normal_(model[0].weight)
        for average in averages:
            average.update_parameters(model)
    torch.testing.assert_close(*(average.state_dict() for average in averages))
