"""PFVnet-fast. Dust is smooth, so the U-Net needs only a thumbnail, and little work is left at full size."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mine_mm.models.enhancers.registry import register_enhancer

from .blocks import IELayer
from .network import ParallelUNet, in_range, quiet_conv

SMALL_BODY = dict(
    channels=16,
    groups=4,
    pmc_depths=(0, 1, 1),
    pmac_depths=(1, 1),
    num_heads=(4, 8),
    mlp_ratio=2,
    forward_depths=(0, 1, 1, 1, 1),
    forward_expansion=2,
    forward_block='inverted_bottleneck',
)
MAX_LOG_GAIN = 3.0


@register_enhancer
class PFVnetFast(nn.Module):
    """A narrow PFVnet restores a square thumbnail, and gives the gain of the detail that the thumbnail lacks.

    Three convolutions at half size then take out the noise and specks that this gain raises. The thumbnail has a
    fixed side, so the U-Net sees the whole picture at any size, and there are no tiles.
    """

    def __init__(self, *, thumbnail: int = 96, detail_channels: int = 32, **body: Any) -> None:
        super().__init__()
        self.thumbnail = thumbnail
        self.illumination = IELayer()
        self.body = ParallelUNet(4, **{**SMALL_BODY, **body})
        self.detail = nn.Sequential(
            nn.Conv2d(4, detail_channels, 4, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(detail_channels, detail_channels, 3, padding=1),
            nn.ReLU(inplace=True),
            quiet_conv(detail_channels, 12),
            nn.PixelShuffle(2),
        )

    def forward(self, image: Tensor) -> Tensor:
        height, width = size = image.shape[2:]
        small = F.avg_pool2d(F.interpolate(image, size=(4 * self.thumbnail,) * 2, mode='bilinear'), 4)
        lit = self.illumination(small)
        change, log_gain = self.body(lit).split([3, 1], dim=1)
        gain = (MAX_LOG_GAIN * log_gain.tanh()).exp()
        maps = torch.cat([small, lit + change, gain], dim=1).contiguous()
        before, after, gain = F.interpolate(maps, size=size, mode='bilinear').split([3, 3, 1], dim=1)
        detail = gain * (image - before)
        evened = F.pad(torch.cat([8 * detail, gain / 2 - 1], dim=1), (0, width % 2, 0, height % 2))
        mended = self.detail(evened.contiguous(memory_format=torch.channels_last))[..., :height, :width]
        return in_range(after + detail + mended.float() / 4)
