"""YOLOv8's head with hybrid attention: the smoke paper's, and a slim one of our own."""

from functools import partial
from typing import Any

from mmdet.registry import MODELS
from torch import nn

from mine_mm.checkpoints.migrations import refuse_other_form
from mine_mm.errors import UserError
from mine_mm.models.layers import ConvBlock
from mine_mm.models.layers.hybrid_attention import HybridAttentionGroup, SlimAttentionGroup

from .yolov8_head import YOLOv8Head


@MODELS.register_module()
class HATHead(YOLOv8Head):
    """In each branch, HAT's residual group takes the place of the second 3x3 convolution, at the branch's full width.

    The paper gives no sizes, so they are HAT's, but for the depth.

    Args:
        depth: The number of hybrid blocks. HAT has 6, and 2 are the fewest with both plain and shifted windows.
        window: The side of a window, in points of the map.
    """

    def __init__(self, scale: str, num_classes: int, *, depth: int = 2, window: int = 16, **head: Any) -> None:
        if min(depth, window) < 1:
            raise UserError(f"HATHead's depth is {depth} and its window {window}. Make both 1 or more.")
        self.make_group = partial(HybridAttentionGroup, depth=depth, window=window)
        super().__init__(scale, num_classes, **head)
        refuse_other_form(
            self, 'box_branches.0.1.blocks.0.norm.weight', "Those of release 0.1.0's HATHead need type='SlimHATHead'."
        )

    def box_layers(self, in_channels: int, hidden: int) -> list[nn.Module]:
        return [ConvBlock(in_channels, hidden, 3), self.make_group(hidden)]

    class_layers = box_layers


@MODELS.register_module()
class SlimHATHead(YOLOv8Head):
    """A head that is faster than YOLOv8's because it is narrower, and has a little attention.

    In each branch a slim attention group takes the place of the second 3x3 convolution. The class branch's first 3x3 is
    separable, as in YOLOv10.

    Args:
        attention_ratio: The group's width, as a share of its branch's.
        window: The side of a window, in points of the map.
    """

    def __init__(
        self, scale: str, num_classes: int, *, attention_ratio: float = 0.125, window: int = 5, **head: Any
    ) -> None:
        self.make_group = partial(SlimAttentionGroup, attention_ratio=attention_ratio, window=window)
        super().__init__(scale, num_classes, **head)

    def box_layers(self, in_channels: int, hidden: int) -> list[nn.Module]:
        return [ConvBlock(in_channels, hidden, 3), self.make_group(hidden)]

    def class_layers(self, in_channels: int, hidden: int) -> list[nn.Module]:
        depthwise = ConvBlock(in_channels, in_channels, 3, groups=in_channels, activate=False)
        return [nn.Sequential(depthwise, ConvBlock(in_channels, hidden)), self.make_group(hidden)]
