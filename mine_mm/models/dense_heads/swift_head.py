"""The head of YOLOv8-Swift."""

from typing import Any

from mmdet.registry import MODELS
from torch import nn

from mine_mm.models.layers.yolov8_blocks import ConvBlock

from .yolov8_head import YOLOv8Head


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
