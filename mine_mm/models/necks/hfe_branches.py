"""The two branches of HFE. Each is also a neck of its own, which keeps the number and shapes of its levels."""

import math
from collections.abc import Sequence

import torch
from mmcv.cnn.bricks import DropPath
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from mine_mm.models.layers.yolov8_blocks import ConvBlock


class DeepestLevelNeck(BaseModule):
    """A neck that rewrites its deepest level and passes the others on."""

    def transform(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return *levels[:-1], self.transform(levels[-1])


@MODELS.register_module()
class PLP(DeepestLevelNeck):
    """The long-range branch: a transformer block with average pooling in place of attention."""

    def __init__(self, in_channels: Sequence[int], *, mlp_ratio: int = 4, drop_path_rate: float = 0.1) -> None:
        super().__init__()
        channels = in_channels[-1]
        self.pool_norm = nn.GroupNorm(1, channels)
        self.pool = nn.AvgPool2d(3, stride=1, padding=1, count_include_pad=False)
        self.mlp_norm = nn.GroupNorm(1, channels)
        self.mlp = nn.Sequential(
            nn.Conv2d(channels, mlp_ratio * channels, 1), nn.GELU(), nn.Conv2d(mlp_ratio * channels, channels, 1)
        )
        self.drop_path = DropPath(drop_path_rate)

    def transform(self, x: Tensor) -> Tensor:
        x = x + self.drop_path(self.pool(self.pool_norm(x)))  # equation 10
        return x + self.drop_path(self.mlp(self.mlp_norm(x)))  # equation 11


@MODELS.register_module()
class PLEM(DeepestLevelNeck):
    """The local branch: a channel gate, from the map's residuals against a learnt codebook."""

    def __init__(self, in_channels: Sequence[int], *, num_codewords: int = 64) -> None:
        super().__init__()
        channels = in_channels[-1]
        self.encoder = nn.Sequential(
            ConvBlock(channels, channels // 4),
            ConvBlock(channels // 4, channels // 4, 3),
            ConvBlock(channels // 4, channels),
        )
        self.codewords = nn.Parameter(torch.empty(num_codewords, channels).uniform_(-1, 1) / math.sqrt(channels))
        # Squared distances grow with the width, so the scales start at its inverse and the softmax starts soft.
        self.log_scales = nn.Parameter(torch.full((num_codewords,), -math.log(channels)))
        self.norm = nn.BatchNorm1d(num_codewords)
        self.gate = nn.Linear(channels, channels)

    def encode(self, x: Tensor) -> Tensor:
        """Equations 12 and 13, (B, C, H, W) to (B, K, C), without the (B, HW, K, C) residuals."""
        with torch.autocast(x.device.type, enabled=False):  # the expanded square cancels badly in 16 bits
            pixels = x.float().flatten(2).transpose(1, 2)  # (B, HW, C)
            distances = (
                pixels.square().sum(2, keepdim=True) - 2 * pixels @ self.codewords.T + self.codewords.square().sum(1)
            )  # (B, HW, K)
            weights = (-self.log_scales.exp() * distances).softmax(2).transpose(1, 2)  # (B, K, HW)
            return weights @ pixels - weights.sum(2, keepdim=True) * self.codewords

    def transform(self, x: Tensor) -> Tensor:
        summary = self.norm(self.encode(self.encoder(x))).relu().mean(1)  # equation 14, (B, C)
        return x + x * self.gate(summary).sigmoid()[:, :, None, None]  # equation 15
