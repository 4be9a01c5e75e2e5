"""Partial self-attention, as in YOLOv10 (Wang et al., 2024)."""

import torch
from mmdet.registry import MODELS
from torch import Tensor, nn

from .yolov8_blocks import ConvBlock

HEAD_WIDTH = 64


class MapAttention(nn.Module):
    """Self-attention over a whole map. Keys are half as wide as values, and a 3x3 on the values gives position."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.num_heads = max(count for count in range(1, max(channels // HEAD_WIDTH, 1) + 1) if channels % count == 0)
        self.key_width = max(channels // self.num_heads // 2, 1)
        self.queries_and_keys = ConvBlock(channels, 2 * self.num_heads * self.key_width, activate=False)
        self.values = ConvBlock(channels, channels, activate=False)
        self.position = ConvBlock(channels, channels, 3, groups=channels, activate=False)
        self.project = ConvBlock(channels, channels, activate=False)

    def forward(self, x: Tensor) -> Tensor:
        values = self.values(x)
        queries, keys = self._heads(self.queries_and_keys(x)).chunk(2, dim=3)  # (B, heads, HW, key width)
        weights = (queries * self.key_width**-0.5 @ keys.transpose(2, 3)).softmax(3)
        attended = (weights @ self._heads(values)).transpose(1, 2).reshape(x.shape[0], *x.shape[2:], x.shape[1])
        return self.project(attended.permute(0, 3, 1, 2) + self.position(values))

    def _heads(self, x: Tensor) -> Tensor:
        return (
            x.permute(0, 2, 3, 1).reshape(x.shape[0], -1, self.num_heads, x.shape[1] // self.num_heads).transpose(1, 2)
        )


@MODELS.register_module()
class PSA(nn.Module):
    """Half of the channels pass self-attention and a feed-forward layer. The map keeps its shape."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = max(channels // 2, 1)
        self.split = ConvBlock(channels, 2 * half)
        self.attention = MapAttention(half)
        self.feed_forward = nn.Sequential(ConvBlock(half, 2 * half), ConvBlock(2 * half, half, activate=False))
        self.fuse = ConvBlock(2 * half, channels)

    def forward(self, x: Tensor) -> Tensor:
        kept, attended = self.split(x).chunk(2, dim=1)
        attended = attended + self.attention(attended)
        return self.fuse(torch.cat([kept, attended + self.feed_forward(attended)], dim=1))
