"""The bridged operators, called as mmdet calls them, against the compiled ones and their definitions as loops."""

import math
import runpy
import sys
from itertools import product
from pathlib import Path

import mmcv.ops
import numpy as np
import pytest
import torch

from mine_mm.compat import operators


@pytest.fixture(autouse=True)
def bridged(monkeypatch):
    """Use the bridge on compiled mmcv too."""
    torch.manual_seed(0)
    for name in ('nms', 'roi_align', 'focal_loss'):
        monkeypatch.setattr(sys.modules[f'mmcv.ops.{name}'], 'ext_module', operators)


def test_they_give_what_the_compiled_operators_gave():
    cases = runpy.run_path(str(Path(__file__).with_name('operator_cases.py')))
    with np.load(Path(__file__).with_name('compiled_operators.npz')) as file:
        recorded = {name: torch.from_numpy(array) for name, array in file.items()}
    inputs = {name: recorded.pop(name) for name in cases['random_inputs']()}
    torch.testing.assert_close(cases['results_of'](inputs), recorded)


def naive_nms(boxes, scores, threshold, offset):
    def area(x1, y1, x2, y2):
        return max(x2 - x1 + offset, 0) * max(y2 - y1 + offset, 0)

    def iou(a, b):
        shared = area(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
        return shared / (area(*a) + area(*b) - shared)

    kept = []
    for index in sorted(range(len(boxes)), key=lambda index: -scores[index]):
        if all(iou(boxes[index], boxes[other]) <= threshold for other in kept):
            kept.append(index)
    return kept


@pytest.mark.parametrize(('count', 'offset'), [(0, 0), (1, 0), (200, 0), (200, 1)])
def test_nms(count, offset):
    corners, scores = torch.rand(count, 2) * 20, torch.rand(count)
    boxes = torch.cat([corners, corners + 1 + torch.rand(count, 2) * 8], dim=1)
    _, kept = mmcv.ops.nms(boxes, scores, 0.4, offset=offset)
    assert kept.tolist() == naive_nms(boxes.tolist(), scores.tolist(), 0.4, offset)


def naive_sample(image, y, x):
    _, height, width = image.shape
    if not (-1 <= y <= height and -1 <= x <= width):
        return 0 * image[:, 0, 0]
    rows = (1 - (torch.arange(height) - min(max(y, 0), height - 1)).abs()).clamp(min=0)
    columns = (1 - (torch.arange(width) - min(max(x, 0), width - 1)).abs()).clamp(min=0)
    return (image * rows[:, None] * columns).sum((1, 2))


def naive_roi_align(features, rois, size, scale, ratio, aligned):
    output = torch.zeros(len(rois), features.shape[1], *size)
    for number, (image, *box) in enumerate(rois.tolist()):
        x1, y1, x2, y2 = (value * scale - 0.5 * aligned for value in box)
        least = 0 if aligned else 1
        cell_height, cell_width = max(y2 - y1, least) / size[0], max(x2 - x1, least) / size[1]
        down, across = ratio or math.ceil(cell_height), ratio or math.ceil(cell_width)
        for row, column, i, j in product(range(size[0]), range(size[1]), range(down), range(across)):
            y, x = y1 + (row + (i + 0.5) / down) * cell_height, x1 + (column + (j + 0.5) / across) * cell_width
            output[number, :, row, column] += naive_sample(features[int(image)], y, x) / (down * across)
    return output


def assert_same_with_gradients(actual, expected, inputs):
    torch.testing.assert_close(actual, expected)
    weights = torch.rand_like(actual)
    torch.testing.assert_close(*(torch.autograd.grad(output, inputs, weights) for output in (actual, expected)))


ROIS = torch.tensor([[0, 1.3, 2.1, 15.2, 11.7], [1, -6.2, -3.1, 25.3, 19.4], [1, 4.0, 4.0, 4.6, 5.1]])


@pytest.mark.parametrize(('ratio', 'aligned'), list(product((0, 2), (True, False))))
def test_roi_align(ratio, aligned):
    features = torch.rand(2, 3, 7, 9, requires_grad=True)
    actual = mmcv.ops.RoIAlign((2, 3), 0.5, ratio, aligned=aligned)(features, ROIS)
    assert_same_with_gradients(actual, naive_roi_align(features, ROIS, (2, 3), 0.5, ratio, aligned), features)


def test_roi_align_with_no_rois():
    features = torch.rand(1, 3, 4, 4, requires_grad=True)
    output = mmcv.ops.RoIAlign(2)(features, torch.zeros(0, 5))
    output.sum().backward()
    assert output.shape == (0, 3, 2, 2) and not features.grad.any()


def test_bfloat16_features_and_scores():
    features = torch.rand(2, 3, 7, 9).bfloat16().requires_grad_()
    with torch.autocast('cpu', dtype=torch.bfloat16):
        output = mmcv.ops.RoIAlign((2, 3), 0.5)(features, ROIS)
        _, kept = mmcv.ops.nms(ROIS[:, 1:], torch.tensor([0.2, 0.9, 0.5]).bfloat16(), 0.1)
    output.sum().backward()
    torch.testing.assert_close(output, naive_roi_align(features.float(), ROIS, (2, 3), 0.5, 0, True).bfloat16())
    assert features.grad.dtype == torch.bfloat16
    assert kept.tolist() == [1, 2]


@pytest.mark.parametrize(('gamma', 'alpha', 'weighted'), [(2.0, 0.25, False), (0.0, 0.5, False), (1.5, 0.7, True)])
def test_sigmoid_focal_loss(gamma, alpha, weighted):
    logits = torch.randn(5, 3, requires_grad=True)
    labels = torch.tensor([0, 2, 1, 1, 2 if weighted else 3])  # 3 is the background, which has no weight.
    weight = torch.tensor([0.5, 1.0, 3.0]) if weighted else None
    expected = torch.zeros(5, 3)
    for row, column in product(range(5), range(3)):
        p = logits[row, column].sigmoid()
        if labels[row] == column:
            loss = -alpha * (1 - p) ** gamma * p.log()
        else:
            loss = -(1 - alpha) * p**gamma * (1 - p).log()
        expected[row, column] = loss * weight[labels[row]] if weighted else loss
    actual = mmcv.ops.sigmoid_focal_loss(logits, labels, gamma, alpha, weight, 'none')
    assert_same_with_gradients(actual, expected, logits)


def test_sigmoid_focal_loss_of_saturated_logits():
    logits = torch.tensor([[200.0, -200.0], [-200.0, 200.0]], requires_grad=True)
    loss = mmcv.ops.sigmoid_focal_loss(logits, torch.tensor([0, 0]), 0.5, 0.25, None, 'none')
    loss.sum().backward()
    torch.testing.assert_close(loss, torch.tensor([[0.0, 0], [50, 150]]))
    torch.testing.assert_close(logits.grad, torch.tensor([[0.0, 0], [-0.25, 0.75]]))
