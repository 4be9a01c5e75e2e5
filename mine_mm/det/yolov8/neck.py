"""YOLOv8's neck."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor

from .blocks import ConvBlock, build_c2f
from .scales import get_scale


@MODELS.register_module()
class YOLOv8PAFPN(BaseModule):
    """A top-down pass and a bottom-up pass over three levels, which keep their channels. `block` replaces each C2f."""

    def __init__(self, scale: str, *, block: dict | None = None, init_cfg: dict | None = None) -> None:
        super().__init__(init_cfg)
        size = get_scale(scale)
        self.in_channels = size.level_channels
        fine, middle, coarse = self.in_channels
        depth = size.blocks(3)
        self.top_down_middle = build_c2f(block, coarse + middle, middle, depth, residual=False)
        self.top_down_fine = build_c2f(block, middle + fine, fine, depth, residual=False)
        self.downsample_fine = ConvBlock(fine, fine, 3, stride=2)
        self.bottom_up_middle = build_c2f(block, fine + middle, middle, depth, residual=False)
        self.downsample_middle = ConvBlock(middle, middle, 3, stride=2)
        self.bottom_up_coarse = build_c2f(block, middle + coarse, coarse, depth, residual=False)

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        fine, middle, coarse = levels
        middle = self.top_down_middle(torch.cat([F.interpolate(coarse, scale_factor=2.0), middle], dim=1))
        fine = self.top_down_fine(torch.cat([F.interpolate(middle, scale_factor=2.0), fine], dim=1))
        middle = self.bottom_up_middle(torch.cat([self.downsample_fine(fine), middle], dim=1))
        coarse = self.bottom_up_coarse(torch.cat([self.downsample_middle(middle), coarse], dim=1))
        return fine, middle, coarse
