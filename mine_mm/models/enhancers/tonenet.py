"""ToneNet, our own low-light enhancer: a tone curve metered as a camera would, then a small denoiser.

Unlike LIENet's, the curve's gain has no ceiling that a dark picture can reach. A well-lit picture passes untouched.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .registry import register_enhancer

DARK, LIT = 0.15, 0.3  # a picture's mean, between which enhancement fades out
GLOW, LAMP = 0.25, 0.9  # the brightest channel of a region, between which its gain fades out
NOISY, CLEAN = 0.2, 0.5  # a pixel's level, between which denoising fades out
MAX_GAIN = 100.0
GREY_WORLD = 0.5  # the share of a colour cast that is taken for the light's


class Tone(NamedTuple):
    gains: Tensor  # (N, 3, h, w), for each region
    log_gain: Tensor  # (N, 1, 1, 1), for the picture
    strength: Tensor  # (N, 1, h, w) or (N, 1, 1, 1), of the denoising: 0 where the light is good
    black: Tensor  # (N, 3, 1, 1), the level that stands for no light

    def lift(self, image: Tensor) -> Tensor:
        """g x / (g x + 1 - x): a gain in the shadows that rolls off, so that white stays white and nothing clips."""
        scaled = F.interpolate(self.gains, size=image.shape[2:], mode='bilinear') * (image - self.black).relu_()
        return scaled / (scaled + (1 - image))

    def strength_over(self, image: Tensor) -> Tensor:
        return F.interpolate(self.strength, size=image.shape[2:], mode='bilinear')


def fade(x: Tensor, start: float, end: float) -> Tensor:
    """1 up to `start`, 0 from `end`, and straight between them."""
    return ((end - x) / (end - start)).clamp(0, 1)


def _residual(channels: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(channels, channels, 3, padding=1), nn.ReLU(inplace=True), nn.Conv2d(channels, channels, 3, padding=1)
    )


@register_enhancer
class ToneNet(nn.Module):
    """The curve takes a dark picture's root mean square to `exposure_level`. The denoiser is a U-Net at half size.

    A usual picture then ends near middle grey, 0.46, and one of lamps in blackness ends darker, which spares them.
    """

    thumbnail_side = 32

    def __init__(self, *, exposure_level: float = 0.55) -> None:
        super().__init__()
        self.exposure_level = exposure_level
        self.stem = nn.Conv2d(3, 32, 4, stride=2, padding=1)
        self.noise_bias = nn.Conv2d(1, 32, 1)
        self.downs = nn.ModuleList(
            [nn.Conv2d(32, 32, 3, stride=2, padding=1), nn.Conv2d(32, 48, 3, stride=2, padding=1)]
        )
        self.blocks = nn.ModuleList([_residual(32), _residual(48)])
        self.ups = nn.ModuleList([nn.Conv2d(32, 32, 1), nn.Conv2d(48, 32, 1)])
        self.output = nn.Conv2d(32, 12, 3, padding=1)
        for weight in self.output.parameters():
            nn.init.zeros_(weight)

    def thumbnail_of(self, image: Tensor) -> Tensor:
        return F.avg_pool2d(F.interpolate(image, size=(256, 256), mode='bilinear'), 256 // self.thumbnail_side)

    def meter(self, thumbnail: Tensor, more: Tensor | float = 0) -> Tone:
        """The tone of a picture, from its thumbnail. `more` is added to the logarithm of the gain."""
        colours = thumbnail.mean((2, 3), keepdim=True).clamp(1 / MAX_GAIN / 2, 0.9)
        mean = colours.mean(1, keepdim=True)
        strength = fade(mean, DARK, LIT)
        level = thumbnail.mean(1, keepdim=True).square().mean((2, 3), keepdim=True).sqrt().clamp(min=1e-3)
        odds = self.exposure_level / (1 - self.exposure_level) * (1 - level) / level
        log_gain = odds.clamp(1, MAX_GAIN).log() + more
        balance = GREY_WORLD * (mean / colours).clamp(0.5, 2).log()
        regions = F.avg_pool2d(thumbnail.amax(1, keepdim=True), 3, 1, 1, count_include_pad=False)
        gains = (strength * fade(regions, GLOW, LAMP) * (log_gain + balance)).exp()
        return Tone(gains, strength * log_gain, strength, torch.zeros_like(colours))

    def correction(self, lifted: Tensor, log_gain: Tensor) -> Tensor:
        """What to add to a lifted picture. The gain tells how far its noise was raised."""
        height, width = lifted.shape[2:]
        x = F.pad(lifted - 0.5, (0, width % 2, 0, height % 2)).contiguous(memory_format=torch.channels_last)
        half = self.stem(x).add_(self.noise_bias(log_gain / 8 - 0.3)).relu_()
        quarter = self.downs[0](half)
        eighth = self.downs[1](quarter.relu())
        eighth = eighth + self.blocks[1](eighth)
        quarter = quarter + F.interpolate(self.ups[1](eighth), size=quarter.shape[2:])
        quarter = quarter + self.blocks[0](quarter)
        half = F.interpolate(self.ups[0](quarter), size=half.shape[2:]).add_(half).relu_()
        return F.pixel_shuffle(self.output(half).float(), 2)[..., :height, :width]

    def forward(self, image: Tensor) -> Tensor:
        tone = self.meter(self.thumbnail_of(image))
        lifted = tone.lift(image)
        share = tone.strength_over(image) * fade(image, NOISY, CLEAN)
        return torch.addcmul(lifted, share, self.correction(lifted, tone.log_gain)).clamp(0, 1)
