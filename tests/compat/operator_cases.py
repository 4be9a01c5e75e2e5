"""Calls of mmcv's operators. mmcv compiles its focal loss for GPUs only, so that is not among them.

Run with compiled mmcv, this file records their inputs and results: `python operator_cases.py compiled_operators.npz`.
The recording beside it is from conda-forge's CPU build of mmcv 2.1.0, on torch 2.1.
"""

import sys
from itertools import product

import mmcv.ops
import numpy as np
import torch


def random_boxes(count):
    corners = torch.rand(count, 2) * 100 - 20
    return torch.cat([corners, corners + torch.rand(count, 2) * 50], dim=1)


def random_inputs():
    rois = torch.cat([torch.randint(2, (40, 1)), random_boxes(40)], dim=1)
    maps = dict(features=torch.rand(2, 2, 20, 24), weights=torch.rand(40, 2, 7, 5))
    return dict(boxes=random_boxes(2000), scores=torch.rand(2000), rois=rois, **maps)


def results_of(inputs):
    results = {}
    for count, offset, threshold in product((0, 1, 2000), (0, 1), (0.3, 0.7)):
        _, kept = mmcv.ops.nms(inputs['boxes'][:count], inputs['scores'][:count], threshold, offset)
        results[f'nms {count} {offset} {threshold}'] = kept
    features = inputs['features'].clone().requires_grad_()
    for ratio, aligned in product((0, 2), (True, False)):
        output = mmcv.ops.RoIAlign((7, 5), 0.25, ratio, aligned=aligned)(features, inputs['rois'])
        results[f'roi_align {ratio} {aligned}'] = output.detach()
        (results[f'roi_align {ratio} {aligned} gradient'],) = torch.autograd.grad(output, features, inputs['weights'])
    return results


if __name__ == '__main__':
    torch.manual_seed(0)
    inputs = random_inputs()
    np.savez_compressed(sys.argv[1], **inputs, **results_of(inputs))
