"""The backbone of YOLOv8-Swift, our own: YOLOv8 without the layers that cost a CPU the most for what they add."""

from collections.abc import Sequence

from mmdet.registry import MODELS
from torch import nn

from mine_mm.errors import UserError
from mine_mm.models.layers.yolov8_blocks import ConvBlock

from .yolov8_backbone import YOLOv8Backbone


@MODELS.register_module()
class SwiftBackbone(YOLOv8Backbone):
    """One convolution over 4x4 patches takes the place of the stem and the first stage, whose maps are the largest."""

    def replace_layers(self, widths: Sequence[int]) -> None:
        if 0 in self.out_indices:
            raise UserError('SwiftBackbone has no map at stride 2. Leave 0 out of its out_indices.')
        self.stem = ConvBlock(3, widths[1], 4, stride=4)
        self.stages[0] = nn.Identity()
