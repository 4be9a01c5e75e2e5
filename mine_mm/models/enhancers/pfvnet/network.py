"""PFVnet. Its defaults are the paper's Table 2. Beyond the paper, it takes any size, and tiles large images."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn import ContextBlock
from torch import Tensor, nn

from mine_mm.errors import UserError
from mine_mm.models.enhancers.registry import register_enhancer
from mine_mm.models.enhancers.tiling import in_tiles

from .blocks import FORWARD_BLOCKS, PMAC, PMC, IELayer, MixedDown, MixedUp


def in_range(image: Tensor) -> Tensor:
    """Clamped to [0, 1]. A pixel that overshoots still gets its gradient."""
    clamped = image.clamp(0, 1)
    return clamped.detach() + (image - image.detach()) if image.requires_grad else clamped


def quiet_conv(in_channels: int, out_channels: int) -> nn.Conv2d:
    """A 3x3 convolution that starts near zero, for a residual."""
    conv = nn.Conv2d(in_channels, out_channels, 3, padding=1)
    with torch.no_grad():
        for weight in conv.parameters():
            weight.mul_(0.01)
    return conv


class ParallelUNet(nn.Module):
    """The encoder and decoder. Sides must be multiples of `divisor`. Channels double at each level."""

    def __init__(
        self,
        out_channels: int,
        *,
        channels: int = 32,
        groups: int = 8,
        pmc_depths: Sequence[int] = (2, 6, 6),
        pmac_depths: Sequence[int] = (2, 2),
        num_heads: Sequence[int] = (8, 16),
        mlp_ratio: int = 4,
        forward_depths: Sequence[int] = (2, 2, 2, 2, 2),
        forward_expansion: int = 6,
        forward_block: str = 'paper',
    ) -> None:
        super().__init__()
        if not (block := FORWARD_BLOCKS.get(forward_block)):
            raise UserError(f'forward_block is {forward_block!r}. Make it one of {", ".join(FORWARD_BLOCKS)}.')
        depths, heads = [*pmc_depths, *pmac_depths], [0] * len(pmc_depths) + [*num_heads]
        widths = [channels << level for level in range(len(depths))]
        self.divisor = 1 << len(depths) - 1
        self.stem = nn.Conv2d(3, channels, 3, padding=1)
        self.encoder, self.decoder = nn.ModuleList(), nn.ModuleList()
        for width, depth, count, forward_depth in zip(widths, depths, heads, forward_depths, strict=True):
            shared: dict[str, Any] = dict(mlp_ratio=mlp_ratio, groups=groups)
            blocks = (PMAC(width, num_heads=count, **shared) if count else PMC(width, **shared) for _ in range(depth))
            self.encoder.append(nn.Sequential(*([MixedDown(width // 2)] if width > channels else []), *blocks))
            joint = [ContextBlock(2 * width, ratio=1 / 4), nn.Conv2d(2 * width, width, 1)] if width < widths[-1] else []
            forwards = (block(width, expansion=forward_expansion, groups=groups) for _ in range(forward_depth))
            self.decoder.append(nn.Sequential(*joint, *forwards))
        self.ups = nn.ModuleList(MixedUp(width) for width in widths[1:])
        self.head = quiet_conv(channels, out_channels)

    def forward(self, image: Tensor) -> Tensor:
        x, skips = self.stem((4 * image - 2).contiguous(memory_format=torch.channels_last)), []
        for level in self.encoder:
            skips.append(x := level(x))
        x = self.decoder[-1](skips.pop())
        for level, up in zip(reversed(self.decoder[:-1]), reversed(self.ups), strict=True):
            x = level(torch.cat([skips.pop(), up(x)], dim=1).contiguous(memory_format=torch.channels_last))
        return self.head(x).float()


@register_enhancer
class PFVnet(nn.Module):
    """The illumination layer, then a U-Net whose output is added to its input. `body` goes to `ParallelUNet`.

    Outside training, an image with a side over `tile` passes in tiles, which bounds memory and attention's cost.
    """

    def __init__(self, *, tile: int = 512, **body: Any) -> None:
        super().__init__()
        self.tile = tile
        self.illumination = IELayer()
        self.body = ParallelUNet(3, **body)

    def restore(self, image: Tensor) -> Tensor:
        height, width = image.shape[2:]
        lit = self.illumination(image)
        padded = F.pad(lit, (0, -width % self.body.divisor, 0, -height % self.body.divisor), mode='replicate')
        return lit + self.body(padded)[..., :height, :width]

    def forward(self, image: Tensor) -> Tensor:
        return in_range(self.restore(image) if self.training else in_tiles(self.restore, image, self.tile))
