"""Grad-CAM (Selvaraju et al., 2017) for any detector or segmentor, on torchcam."""

import difflib
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchcam.methods import GradCAM

from mine_mm.errors import UserError

from .checkpoint_model import CheckpointModel


@torch.enable_grad()
def grad_cam(
    model: CheckpointModel, bgr: np.ndarray, label: int, *, score_thr: float = 0, layer: str | None = None
) -> np.ndarray | None:
    """Where the evidence for a class lies, in [0, 1] at the picture's size. None if the class is not found.

    Without a `layer`, the maps are those that the head gets: each of a detector's, joined by their maximum, or a
    segmentor's last.
    """
    network, batch = model.network, model.batch(model.description.prefilter(bgr))
    inputs, (sample,) = batch['inputs'].requires_grad_(), batch['data_samples']
    if network.test_cfg.get('mode') == 'slide':
        raise UserError("Grad-CAM needs the picture in one piece. Name a --config whose test_cfg.mode is 'whole'.")
    with torch.no_grad():
        taps = nn.ModuleList(nn.Identity() for _ in network.extract_feat(inputs))  # torchcam watches modules
    watched: list[Any] = [_layer(network, layer)] if layer else list(taps[-1:] if model.scope == 'mmseg' else taps)

    def checked(output: Any) -> Tensor:
        if not isinstance(output, Tensor) or output.ndim != 4:
            raise UserError(f'The layer {layer} does not give one map. Name a layer inside it, or leave out --layer.')
        return output

    with GradCAM(nn.ModuleList(watched), watched, reshape_transform=checked) as extractor:
        levels = tuple(tap(level) for tap, level in zip(taps, network.extract_feat(inputs), strict=True))
        if any(output is None for output in extractor.hook_a):
            raise UserError(f'The layer {layer} is not on the way to the head. Name one of the backbone or the neck.')
        with patch.object(network, 'extract_feat', return_value=levels):
            evidence = _evidence(network.predict(inputs, [sample])[0], label, score_thr)
        if not len(evidence):
            return None
        target = evidence.sum() + 0 * sum(level.sum() for level in levels)  # a head may leave a level unused
        maps = extractor(0, target.view(1, 1), normalized=False)

    whole = cv2.resize(GradCAM.fuse_cams(maps)[0].cpu().numpy(), tuple(inputs.shape[:1:-1]))
    height, width = np.multiply(bgr.shape[:2], sample.get('scale_factor', (1, 1))[::-1]).round().astype(int)
    heat = cv2.resize(whole[:height, :width], bgr.shape[1::-1])  # the padding is below and to the right
    return heat / heat.max() if heat.any() else heat


def _evidence(result: Any, label: int, score_thr: float) -> Tensor:
    """The scores of the class's detections, or its logits at the pixels that take it."""
    if 'pred_instances' in result:
        found = result.pred_instances
        return found.scores[(found.labels == label) & (found.scores >= score_thr)]
    logits = result.seg_logits.data
    own = logits[label] if len(logits) > 1 else logits[0] * (1 if label else -1)
    return own[result.pred_sem_seg.data[0] == label]


def _layer(network: nn.Module, name: str) -> nn.Module:
    layers = dict(network.named_modules())
    if name not in layers:
        closest = ', '.join(difflib.get_close_matches(name, layers, n=5, cutoff=0))
        raise UserError(f'The model has no layer {name}. The closest are {closest}.')
    return layers[name]
