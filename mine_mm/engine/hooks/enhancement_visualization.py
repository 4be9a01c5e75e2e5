"""Before-and-after pictures of an enhancer's test."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmagic.registry import HOOKS
from mmengine.runner import Runner

from mine_mm.engine.hooks.before_after import BeforeAfterHook, as_picture


@HOOKS.register_module()
class EnhancementPicturesHook(BeforeAfterHook):
    """The input beside the enhanced image."""

    def draw(self, runner: Runner, image: torch.Tensor, sample: Any) -> list[tuple[np.ndarray, str]]:
        return [(as_picture(image), Path(sample.img_path).name), (as_picture(sample.output.pred_img), 'enhanced')]
