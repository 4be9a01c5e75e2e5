"""YOLOv8-Swift, our own: YOLOv8 without the layers that cost a CPU the most for what they add."""

from typing import Any

from mmdet.registry import MODELS
from torch import nn

from .backbone import YOLOv8Backbone
from .blocks import ConvBlock
from .head import YOLOv8Head
from .scales import get_scale


@MODELS.register_module()
class SwiftBackbone(YOLOv8Backbone):
    """One convolution over 4x4 patches takes the place of the stem and the first stage, whose maps are the largest."""

    def __init__(self, scale: str, **backbone: Any) -> None:
        super().__init__(scale, **backbone)
        self.stem = ConvBlock(3, get_scale(scale).channels(128), 4, stride=4)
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
