"""YOLOv8-Swift, our own: YOLOv8 without the layers that cost a CPU the most for what they add."""

from collections.abc import Sequence
from typing import Any

from mmdet.registry import MODELS
from torch import nn

from mine_mm.errors import UserError

from .backbone import YOLOv8Backbone
from .blocks import ConvBlock
from .head import YOLOv8Head


@MODELS.register_module()
class SwiftBackbone(YOLOv8Backbone):
    """One convolution over 4x4 patches takes the place of the stem and the first stage, whose maps are the largest."""

    def replace_layers(self, widths: Sequence[int]) -> None:
        if 0 in self.out_indices:
            raise UserError('SwiftBackbone has no map at stride 2. Leave 0 out of its out_indices.')
        self.stem = ConvBlock(3, widths[1], 4, stride=4)
        self.stages[0] = nn.Identity()


@MODELS.register_module()
class SwiftHead(YOLOv8Head):
    """Each branch has one 3x3 convolution, `hidden_channels` wide, where YOLOv8 has two of 64 or more."""

    def __init__(self, scale: str, num_classes: int, *, hidden_channels: int = 32, **head: Any) -> None:
        self.hidden_channels = hidden_channels
        super().__init__(scale, num_classes, **head)

    def hidden_widths(self, finest: int) -> tuple[int, int]:
        return self.hidden_channels, max(self.hidden_channels, self.class_channels)

    def box_layers(self, in_channels: int, hidden: int) -> list[nn.Module]:
        return [ConvBlock(in_channels, hidden, 3)]

    class_layers = box_layers
