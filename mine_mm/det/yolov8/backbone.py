"""YOLOv8's backbone."""

import torch
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from .blocks import SPPF, ConvBlock, build_c2f
from .scales import get_scale


@MODELS.register_module()
class YOLOv8Backbone(BaseModule):
    """A stem and four C2f stages, then SPPF. Gives the maps at strides 8, 16 and 32.

    Args:
        block: What takes the place of each C2f, such as `C2f_UIB`.
        attention: A module that follows SPPF, such as `PSA`.
    """

    def __init__(
        self, scale: str, *, block: dict | None = None, attention: dict | None = None, init_cfg: dict | None = None
    ) -> None:
        super().__init__(init_cfg)
        size = get_scale(scale)
        widths = [size.channels(full) for full in (64, 128, 256, 512, 1024)]
        self.stem = ConvBlock(3, widths[0], 3, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(
                ConvBlock(before, after, 3, stride=2), build_c2f(block, after, after, size.blocks(depth), residual=True)
            )
            for before, after, depth in zip(widths[:-1], widths[1:], (3, 6, 6, 3), strict=True)
        )
        self.sppf = SPPF(widths[-1])
        self.attention = MODELS.build({**attention, 'channels': widths[-1]}) if attention else nn.Identity()

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        x = self.stem(x.contiguous(memory_format=torch.channels_last))
        levels = []
        for stage in self.stages:
            x = stage(x)
            levels.append(x)
        return levels[1], levels[2], self.attention(self.sppf(x))
