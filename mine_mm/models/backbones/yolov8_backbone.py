"""YOLOv8's backbone."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from mine_mm.errors import UserError
from mine_mm.models.layers.yolov8_blocks import SPPF, ConvBlock, build_c2f, set_norm_and_activation
from mine_mm.models.layers.yolov8_scales import get_scale


class StagedBackbone(BaseModule):
    """The settings that mmdet's backbones share.

    Args:
        out_indices: The maps to give. 0 is the stem's, at stride 2, and 4 the last stage's, at stride 32.
        frozen_stages: 0 keeps the stem's weights and statistics as they are, 1 the first stage's too, and so on.
        norm_eval: Keeps every batch norm's statistics as they are.
    """

    def __init__(
        self,
        *,
        out_indices: Sequence[int] = (2, 3, 4),
        frozen_stages: int = -1,
        norm_eval: bool = False,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        if not out_indices or list(out_indices) != sorted(set(out_indices) & set(range(5))):
            raise UserError(f"The backbone's out_indices are {out_indices}. Name some of 0 to 4, in rising order.")
        self.out_indices, self.frozen_stages, self.norm_eval = tuple(out_indices), frozen_stages, norm_eval

    def freeze(self, stages: Sequence[Sequence[nn.Module]]) -> None:
        """Take the layers of the stem, and then of each stage."""
        if not -1 <= self.frozen_stages < len(stages):
            raise UserError(f"The backbone's frozen_stages is {self.frozen_stages}. Name -1 to {len(stages) - 1}.")
        self._frozen = [part.requires_grad_(False) for stage in stages[: self.frozen_stages + 1] for part in stage]
        if self.norm_eval:
            self._frozen += [part for part in self.modules() if isinstance(part, nn.modules.batchnorm._BatchNorm)]
        self.train()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._frozen:
            part.eval()
        return self


@MODELS.register_module()
class YOLOv8Backbone(StagedBackbone):
    """A stem and four C2f stages, of which the last ends in SPPF.

    Args:
        block: What takes the place of each C2f, such as `C2f_UIB`.
        attention: A module that follows SPPF, such as `PSA`.
    """

    def __init__(
        self,
        scale: str,
        *,
        block: dict | None = None,
        attention: dict | None = None,
        norm_cfg: dict | None = None,
        act_cfg: dict | None = None,
        **staged: Any,
    ) -> None:
        super().__init__(**staged)
        size = get_scale(scale)
        widths = size.stage_channels
        self.stem = ConvBlock(3, widths[0], 3, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(
                ConvBlock(before, after, 3, stride=2), build_c2f(block, after, after, size.blocks(depth), residual=True)
            )
            for before, after, depth in zip(widths[:-1], widths[1:], (3, 6, 6, 3), strict=True)
        )
        self.sppf = SPPF(widths[-1])
        self.attention = MODELS.build({**attention, 'channels': widths[-1]}) if attention else nn.Identity()
        self.replace_layers(widths)
        set_norm_and_activation(self, norm_cfg, act_cfg)
        *early, last = ([part] for part in (self.stem, *self.stages))
        self.freeze([*early, [*last, self.sppf, self.attention]])

    def replace_layers(self, widths: Sequence[int]) -> None:
        """Where a subclass puts in layers of its own, for the settings to reach them."""

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        levels = [self.stem(x.contiguous(memory_format=torch.channels_last))]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        levels[-1] = self.attention(self.sppf(levels[-1]))
        return tuple(levels[index] for index in self.out_indices)
