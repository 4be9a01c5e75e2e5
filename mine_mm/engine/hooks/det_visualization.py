"""Before-and-after pictures of a detector's test."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from mmdet.registry import HOOKS
from mmengine.runner import Runner

from mine_mm.data.images import read_image
from mine_mm.engine.hooks.before_after import BeforeAfterHook, before_and_after
from mine_mm.runtime.description import DEFAULT_THRESHOLD
from mine_mm.visualization.boxes import draw_objects


@HOOKS.register_module()
class DetectionPicturesHook(BeforeAfterHook):
    """The input with its labels, beside what the detector saw after the enhancer, with its detections."""

    def __init__(self, *, threshold: float | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self.threshold = DEFAULT_THRESHOLD if threshold is None else threshold

    def draw(self, runner: Runner, image: torch.Tensor, sample: Any) -> list[tuple[np.ndarray, str]]:
        names = runner.test_dataloader.dataset.metainfo['classes']
        before, after = before_and_after(runner, image, sample)
        if getattr(runner.test_dataloader.dataset, 'fusion', None):  # people read the real frame
            before = after = cv2.resize(read_image(sample.img_path), before.shape[1::-1])

        true, found = sample.gt_instances.numpy(), sample.pred_instances.numpy()
        found = found[found.scores >= self.threshold]
        factors = np.tile(sample.scale_factor, 2)
        labelled = draw_objects(before, true.bboxes * factors, true.labels, names)
        detected = draw_objects(after, found.bboxes * factors, found.labels, names, found.scores)
        return [
            (labelled, f'labels: {Path(sample.img_path).name}'),
            (detected, 'detections' if after is before else 'enhanced, with detections'),
        ]
