"""Before-and-after pictures of a segmentor's test."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mine_mm.engine.hooks.before_after import BeforeAfterHook, before_and_after
from mine_mm.evaluation.segmentation_scores import contact_labels
from mine_mm.imaging.contacts import contact_lines
from mine_mm.imaging.draw import draw_mask


@HOOKS.register_module()
class SegmentationPicturesHook(BeforeAfterHook):
    """The input with its mask, beside what the segmentor saw after the enhancer, with its own. Contacts are white."""

    def draw(self, runner: Runner, image: torch.Tensor, sample: Any) -> list[tuple[np.ndarray, str]]:
        metainfo = runner.test_dataloader.dataset.metainfo
        pair = contact_labels(metainfo)
        before, after = before_and_after(runner, image, sample)

        def drawn(picture: np.ndarray, labels: Any) -> np.ndarray:
            mask = labels.data[0].byte().cpu().numpy()
            return draw_mask(picture, mask, metainfo['classes'], contact_lines(mask, *pair) if pair else [])

        return [
            (drawn(before, sample.gt_sem_seg), f'labels: {Path(sample.img_path).name}'),
            (drawn(after, sample.pred_sem_seg), 'result' if after is before else 'enhanced, with the result'),
        ]
