"""An ImageNet network from timm in the place of YOLOv8's backbone, for which no weights of a suitable licence exist."""

from itertools import takewhile
from typing import Any, Self

import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from mmengine.runner import CheckpointLoader
from torch import Tensor, nn

from .blocks import SPPF, ConvBlock
from .scales import get_scale


@MODELS.register_module()
class YOLOv8TimmBackbone(BaseModule):
    """The last three maps of timm's `name`, fitted to the channels that YOLOv8's neck takes, with SPPF on the last.

    Args:
        frozen_stages: As in mmdet: 0 keeps the stem's weights and statistics as they are, 1 the first stage's too.
        init_cfg: Names the weights of timm's network.
    """

    def __init__(self, scale: str, name: str, *, frozen_stages: int = -1, init_cfg: dict | None = None) -> None:
        import timm

        super().__init__(init_cfg)
        self.body = timm.create_model(name, features_only=True, out_indices=(2, 3, 4))
        levels: Any = self.body.feature_info
        widths = get_scale(scale).level_channels
        self.fits = nn.ModuleList(map(ConvBlock, levels.channels(), widths, strict=True))
        self.sppf = SPPF(widths[-1])
        children = list(self.body.children())
        stem = list(takewhile(lambda part: not isinstance(part, nn.Sequential), children))
        stages = list(getattr(self.body, 'blocks', children[len(stem) :]))
        self._frozen = [*stem, *stages[:frozen_stages]] if frozen_stages >= 0 else []
        for part in self._frozen:
            part.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._frozen:
            part.eval()
        return self

    def init_weights(self) -> None:
        if self.init_cfg:
            weights = CheckpointLoader.load_checkpoint(self.init_cfg['checkpoint'], 'cpu')
            weights = weights.get('state_dict', weights)
            self.body.load_state_dict({key: weights[key] for key in self.body.state_dict()})

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        maps = self.body(x.contiguous(memory_format=torch.channels_last))
        fine, middle, coarse = (fit(level) for fit, level in zip(self.fits, maps, strict=True))
        return fine, middle, self.sppf(coarse)
