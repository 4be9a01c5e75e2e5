"""LIENet, from "Target Detection in Underground Mines Based on Low-Light Image Enhancement".

We differ from the paper in two ways: the curve is straight within a quarter of a grey level of 0 and of 1, where its
slope would be infinite, and the map can be estimated at reduced size.
"""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mine_mm.errors import UserError

from .registry import register_enhancer

KNEE = 1 / 1024


def _root(x: Tensor, gamma: float) -> Tensor:
    """x^(1/gamma), exact at 0 and from KNEE up, and straight between them."""
    above = x.clamp(min=KNEE)
    root = above.rsqrt().rsqrt() if gamma == 4 else above.pow(1 / gamma)  # far faster than `pow`, and than `sqrt`
    return root * (x / above)


def dual_gamma_curve(x: Tensor, weight: Tensor, gamma: float) -> Tensor:
    """Equation 4: `weight` blends a curve that lifts shadows with one that lowers highlights."""
    return torch.lerp(1 - _root(1 - x, gamma), _root(x, gamma), weight)


def quadratic_curve(x: Tensor, strength: Tensor) -> Tensor:
    """Equation 3, Zero-DCE's curve."""
    return x + strength * x * (1 - x)


@register_enhancer
class LIENet(nn.Module):
    """Seven convolutions estimate a map that picks each pixel's tone curve.

    The dual-gamma curve shares one map between its `passes`. The quadratic curve has a map for each pass, and with
    eight passes the network is Zero-DCE (Guo et al., 2020). The map is estimated at 1 / `map_stride` of the image's
    size, which changes no weight's shape.
    """

    def __init__(
        self,
        *,
        curve: Literal['dual_gamma', 'quadratic'] = 'dual_gamma',
        passes: int = 1,
        gamma: float = 4.0,
        map_stride: int = 1,
        channels: int = 32,
    ) -> None:
        super().__init__()
        if curve not in ('dual_gamma', 'quadratic'):
            raise UserError(f"LIENet has no curve {curve!r}. Use 'dual_gamma' or 'quadratic'.")
        self.curve = curve
        self.passes = passes
        self.gamma = gamma
        self.map_stride = map_stride
        num_outputs = 3 if curve == 'dual_gamma' else 3 * passes
        self.encoder = nn.ModuleList(
            nn.Conv2d(width, channels, 3, padding=1) for width in (3, channels, channels, channels)
        )
        self.decoder = nn.ModuleList(
            nn.Conv2d(2 * channels, width, 3, padding=1) for width in (channels, channels, num_outputs)
        )

    def estimate_map(self, image: Tensor) -> Tensor:
        """The curve's parameters, (N, 3 or 3 * passes, H / map_stride, W / map_stride)."""
        x = F.avg_pool2d(image, self.map_stride, ceil_mode=True) if self.map_stride > 1 else image
        x = x.contiguous(memory_format=torch.channels_last)
        skips = []
        for conv in self.encoder:
            x = conv(x).relu_()
            skips.append(x)
        for conv, skip in zip(self.decoder, skips[2::-1], strict=True):
            x = conv(torch.cat([skip, x], dim=1))
            if conv is not self.decoder[-1]:
                x = x.relu_()
        x = x.float().contiguous()
        return x.sigmoid() if self.curve == 'dual_gamma' else x.tanh()

    def apply_map(self, image: Tensor, curve_map: Tensor) -> Tensor:
        if self.map_stride > 1:
            curve_map = F.interpolate(curve_map, size=image.shape[2:], mode='bilinear')
        if self.curve == 'quadratic':
            for strength in curve_map.split(3, dim=1):
                image = quadratic_curve(image, strength)
        else:
            for _ in range(self.passes):
                image = dual_gamma_curve(image, curve_map, self.gamma)
        return image

    def forward(self, image: Tensor) -> Tensor:
        return self.apply_map(image, self.estimate_map(image))
