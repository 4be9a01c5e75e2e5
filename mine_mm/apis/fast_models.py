"""The fastest way to predict with a checkpoint. Its results differ slightly from a test's."""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mine_mm.errors import UserError
from mine_mm.runtime.graph_model import GraphModel, in_source_pixels
from mine_mm.runtime.model import Model

from .checkpoint_model import CheckpointModel
from .compiling import Compiling
from .shapes import preprocessing_of


class _Part(nn.Module):
    """A function of a network, as the module that tracing needs."""

    def __init__(self, network: nn.Module, function: Callable[[Tensor], Any]) -> None:
        super().__init__()
        self.network, self.function = network, function
        self.eval()

    def forward(self, inputs: Tensor) -> Any:
        return self.function(inputs)


class _YOLOv8(Model):
    """Pads only to a multiple of the stride, and decodes only the boxes that pass the cut."""

    def __init__(self, model: CheckpointModel) -> None:
        self.description, self.device = model.description, model.device
        self.preprocessing = preprocessing_of(model).with_least_padding()
        network, self.head = model.network, model.network.bbox_head
        self.layers = Compiling(_Part(network, lambda inputs: self.head.flatten(*network(inputs))))

    @property
    def shares_cores(self) -> bool:
        return self.device.type == 'cpu'

    @torch.inference_mode()
    def detect(self, bgr: np.ndarray, score_thr: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        (batch, fitted), cfg = self.preprocessing(bgr), self.head.test_cfg
        logits, side_logits, priors = self.layers(torch.from_numpy(batch).to(self.device))
        found = self.head.find(logits[0], side_logits[0], priors, cfg, max(cfg.score_thr, 0.999 * score_thr))
        boxes, scores, labels = (column.cpu().numpy() for column in found)
        return in_source_pixels(boxes, fitted, bgr), scores, labels


def _segmentor(model: CheckpointModel) -> Model:
    network = model.network
    layers = Compiling(_Part(network, lambda inputs: network.encode_decode(inputs, [dict(img_shape=inputs.shape[2:])])))

    @torch.inference_mode()
    def logits(batch: np.ndarray) -> list[np.ndarray]:
        return [layers(torch.from_numpy(batch).to(model.device)).cpu().numpy()]

    return GraphModel(model.description, preprocessing_of(model), logits, str(model.device))


def is_yolov8(model: CheckpointModel) -> bool:
    return hasattr(getattr(model.network, 'bbox_head', None), 'find')


def fastest(model: CheckpointModel) -> Model:
    """It takes `model` over. A host that we do not know keeps its toolbox's own steps around its features."""
    network, task = model.network, model.description.task
    with suppress(UserError):  # a test pipeline that only the toolbox can run
        if is_yolov8(model):
            return _YOLOv8(model)
        if task == 'segmentation' and network.out_channels > 1 and network.test_cfg.get('mode', 'whole') == 'whole':
            return _segmentor(model)
    if task != 'enhancement':  # an enhancer needs float32, in which a graph is no faster
        original = copy.copy(network)
        network.extract_feat = Compiling(_Part(original, original.extract_feat))
    return model
