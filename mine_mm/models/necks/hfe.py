"""Hierarchical feature extraction, from "Target Detection in Underground Mines Based on Low-Light Image Enhancement".

The paper's figures are lost, so PLEM's encoder and the top-down path follow CFPNet (Quan et al., 2023), on which it
builds. It keeps the number and shapes of its levels.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmdet.registry import MODELS
from mmengine.model import BaseModule
from torch import Tensor, nn

from mine_mm.errors import UserError
from mine_mm.models.layers.yolov8_blocks import ConvBlock

from .hfe_branches import PLEM, PLP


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
