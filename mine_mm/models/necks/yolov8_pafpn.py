"""YOLOv8's neck."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor

from mine_mm.errors import UserError
from mine_mm.models.layers.yolov8_blocks import ConvBlock, build_c2f, set_norm_and_activation
from mine_mm.models.layers.yolov8_scales import get_scale


@MODELS.register_module()
class YOLOv8PAFPN(BaseModule):
    """A top-down pass and a bottom-up pass over three levels. It gives the channels of `scale`.

    Args:
        in_channels: Those of a backbone other than YOLOv8's of the same scale.
        block: What takes the place of each C2f.
    """

    def __init__(
        self,
        scale: str,
        *,
        in_channels: Sequence[int] | None = None,
        block: dict | None = None,
        norm_cfg: dict | None = None,
        act_cfg: dict | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        size = get_scale(scale)
        self.in_channels = list(in_channels or size.level_channels)
        if len(self.in_channels) != 3:
            raise UserError(f'YOLOv8PAFPN takes three levels, and its in_channels are {in_channels}. Name three.')
        (fine_in, middle_in, coarse_in), (fine, middle, coarse) = self.in_channels, size.level_channels
        depth = size.blocks(3)
        self.top_down_middle = build_c2f(block, coarse_in + middle_in, middle, depth, residual=False)
        self.top_down_fine = build_c2f(block, middle + fine_in, fine, depth, residual=False)
        self.downsample_fine = ConvBlock(fine, fine, 3, stride=2)
        self.bottom_up_middle = build_c2f(block, fine + middle, middle, depth, residual=False)
        self.downsample_middle = ConvBlock(middle, middle, 3, stride=2)
        self.bottom_up_coarse = build_c2f(block, middle + coarse_in, coarse, depth, residual=False)
        set_norm_and_activation(self, norm_cfg, act_cfg)

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        channels = [level.shape[1] for level in levels]
        if not torch.jit.is_tracing() and channels != self.in_channels:
            raise UserError(
                f'YOLOv8PAFPN has the in_channels {self.in_channels}, and gets maps of {channels}. '
                "Set the neck's in_channels, and the backbone's out_indices to its strides 8, 16 and 32."
            )
        fine, middle, coarse = levels
        middle = self.top_down_middle(torch.cat([F.interpolate(coarse, scale_factor=2.0), middle], dim=1))
        fine = self.top_down_fine(torch.cat([F.interpolate(middle, scale_factor=2.0), fine], dim=1))
        middle = self.bottom_up_middle(torch.cat([self.downsample_fine(fine), middle], dim=1))
        coarse = self.bottom_up_coarse(torch.cat([self.downsample_middle(middle), coarse], dim=1))
        return fine, middle, coarse
