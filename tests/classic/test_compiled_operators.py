"""The bridged operators against the compiled ones. mmcv compiles its focal loss for GPUs only."""

import sys
from itertools import product

import pytest
import torch

from mine_mm.compat import operators


@pytest.fixture
def both_ways(monkeypatch):
    """Call a function with the named part of `mmcv.ops` compiled, then bridged."""
    import mmcv.ops

    torch.manual_seed(0)

    def both_ways(name, function):
        compiled = function(mmcv.ops)
        monkeypatch.setattr(sys.modules[f'mmcv.ops.{name}'], 'ext_module', operators)
        return compiled, function(mmcv.ops)

    return both_ways


def random_boxes(count):
    corners = torch.rand(count, 2) * 100 - 20
    return torch.cat([corners, corners + torch.rand(count, 2) * 50], dim=1)


@pytest.mark.parametrize(('count', 'offset', 'threshold'), list(product((0, 1, 2000), (0, 1), (0.3, 0.7))))
def test_nms(both_ways, count, offset, threshold):
    boxes, scores = random_boxes(count), torch.rand(count)
    torch.testing.assert_close(*both_ways('nms', lambda ops: ops.nms(boxes, scores, threshold, offset)), atol=0, rtol=0)


@pytest.mark.parametrize(('ratio', 'aligned'), list(product((0, 2), (True, False))))
def test_roi_align(both_ways, ratio, aligned):
    features, weights = torch.rand(2, 4, 20, 24, requires_grad=True), torch.rand(100, 4, 7, 5)
    rois = torch.cat([torch.randint(2, (100, 1)), random_boxes(100)], dim=1)

    def output_and_gradient(ops):
        output = ops.RoIAlign((7, 5), 0.25, ratio, aligned=aligned)(features, rois)
        return output, *torch.autograd.grad(output, features, weights)

    torch.testing.assert_close(*both_ways('roi_align', output_and_gradient))
