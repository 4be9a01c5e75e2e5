"""Hierarchical feature extraction, from "Target Detection in Underground Mines Based on Low-Light Image Enhancement".

The paper's figures are lost, so PLEM's encoder and the top-down path follow CFPNet (Quan et al., 2023), on which it
builds. Each class is a neck that keeps the number and shapes of its levels.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn.bricks import DropPath
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from mine_mm.errors import UserError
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


@MODELS.register_module()
class HFE(BaseModule):
    """PLP beside PLEM on the deepest level. Their fused output replaces it, and is added to each shallower level."""

    def __init__(self, in_channels: Sequence[int], *, with_plp: bool = True, with_plem: bool = True) -> None:
        super().__init__()
        wanted = [branch for branch, on in ((PLP, with_plp), (PLEM, with_plem)) if on]
        if not wanted:
            raise UserError('HFE has both branches switched off. Set with_plp or with_plem, or use the plain neck.')
        channels = in_channels[-1]
        self.branches = nn.ModuleDict({branch.__name__.lower(): branch(in_channels) for branch in wanted})
        self.fuse = ConvBlock(len(wanted) * channels, channels)
        self.regulators = nn.ModuleList()
        for width in in_channels[:-1]:
            regulator = ConvBlock(channels, width)
            nn.init.constant_(regulator.norm.weight, 0.1)  # starts as a nudge, so a level keeps its own detail
            self.regulators.append(regulator)

    def forward(self, levels: Sequence[Tensor]) -> tuple[Tensor, ...]:
        deepest = self.fuse(torch.cat([branch(levels)[-1] for branch in self.branches.values()], dim=1))
        regulated = (
            level + F.interpolate(regulator(deepest), size=level.shape[2:])
            for level, regulator in zip(levels[:-1], self.regulators, strict=True)
        )
        return *regulated, deepest


def _run_hfe_first(neck: Any, inputs: tuple[Sequence[Tensor]]) -> tuple[Sequence[Tensor]]:
    return (neck.hfe(inputs[0]),)


@MODELS.register_module(name='WithHFE')
def with_hfe(host: str, *, with_plp: bool = True, with_plem: bool = True, **host_cfg: Any) -> nn.Module:
    """Build the neck of type `host` with HFE ahead of it. The host's settings and keys keep their names."""
    neck = MODELS.build(dict(type=host, **host_cfg))
    neck.hfe = HFE(neck.in_channels, with_plp=with_plp, with_plem=with_plem)
    neck.register_forward_pre_hook(_run_hfe_first)
    return neck
