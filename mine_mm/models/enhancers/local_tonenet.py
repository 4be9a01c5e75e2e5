"""ToneNet with a gain for each region, for a picture that is a lamp beside a black roadway.

The curve multiplies a level's odds, x / (1 - x), so gains add in log odds, and the metering is done there.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from .registry import register_enhancer
from .tonenet import GREY_WORLD, MAX_GAIN, Tone, ToneNet, fade

SIDE = 64  # of the thumbnail
DARK, LIT = 0.12, 0.28  # a picture's mean, between which its own exposure fades out
GLOW, LAMP = 0.25, 0.6  # a region's level, between which it loses its say in that exposure
SPOTLIT, HALF_LIT = 0.1, 0.32  # the share of such lit regions, between which that exposure fades out too
TOE, MAX_BLACK, MAX_BLACK_SHARE = 0.005, 0.03, 0.4  # what stays of the floor; the most that goes, and of the mean
MIDDLE = 0.37  # the level toward which shadows and highlights are pulled
SHADOW_PULL, MAX_SHADOW_GAIN = 0.85, 14.0  # the share of the way that a wide shadow goes
WHITE, MAX_HIGHLIGHT_PULL = 0.85, 0.65  # highlights go as far as it takes to fit under this level
SMALL, WIDE, SMALL_PULL = 0.4, 0.9, 0.3  # shadow's share of the surroundings; a small one may be only a dark coat
EDGE_VARIANCE = 1.2  # of log odds, over which a change is the light's and not the surface's
NEAR, FAR = 2, 8  # the radii of a region and of its surroundings, in the thumbnail's cells
CLEAN_GAIN, NOISY_GAIN = 0.7, 2.0  # logarithms of the gains between which denoising fades in


def _log_odds(level: Tensor) -> Tensor:
    return (level / (1 - level)).log()


def _mean(x: Tensor) -> Tensor:
    return x.mean((2, 3), keepdim=True)


def _blur(x: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur of a thumbnail, as two matrix products."""
    cells = torch.arange(SIDE, dtype=x.dtype, device=x.device) / sigma
    rows = (-0.5 * (cells[:, None] - cells).square().clamp(max=50)).softmax(1)  # no subnormal weights, which are slow
    return rows @ x @ rows.t()


def _light_of(levels: Tensor) -> Tensor:
    """Each region's light in log odds: smooth over texture, sharp at a shadow's edge. It is He's guided filter."""
    x = _log_odds(0.01 + 0.98 * levels)
    mean, mean_square = _blur(torch.cat([x, x * x], dim=1), NEAR).split(1, dim=1)
    variance = (mean_square - mean * mean).relu()
    kept = variance / (variance + EDGE_VARIANCE)
    slope, offset = _blur(torch.cat([kept, (1 - kept) * mean], dim=1), NEAR).split(1, dim=1)
    return slope * x + offset


def _excess(x: Tensor) -> Tensor:
    """max(x, 0), rounded so that its corner leaves no contour in a picture."""
    return F.softplus(4 * x) / 4


def _black_level(thumbnail: Tensor) -> Tensor:
    """A camera's offset and the flare of its lens, which a gain would turn into fog."""
    floor = F.avg_pool2d(thumbnail, 3, 1).amin((2, 3), keepdim=True)
    return torch.minimum(floor - TOE, MAX_BLACK_SHARE * _mean(thumbnail)).clamp(0, MAX_BLACK)


@register_enhancer
class LocalToneNet(ToneNet):
    """A dark picture is exposed for its unlit part. Then, in any picture, shadows get more gain and highlights less.

    No step has a threshold or a memory, so a small change in a frame makes a small change in its result. The denoiser
    is ToneNet's, with the same keys, and works where the gain is high.
    """

    thumbnail_side = SIDE

    def __init__(self, *, exposure_level: float = 0.6) -> None:
        super().__init__(exposure_level=exposure_level)

    @torch.autocast('cpu', enabled=False)
    @torch.autocast('cuda', enabled=False)
    def meter(self, thumbnail: Tensor, more: Tensor | float = 0) -> Tone:
        brightest = thumbnail.amax(1, keepdim=True)
        darkness = fade(_mean(thumbnail.mean(1, keepdim=True).clamp(max=0.5)), DARK, LIT)
        darkness = darkness * fade(1 - _mean(fade(brightest, GLOW, LAMP)), SPOTLIT, HALF_LIT)
        black = darkness * _black_level(thumbnail)
        signal = (thumbnail - black).relu()
        levels = signal.amax(1, keepdim=True)

        say = fade(F.max_pool2d(brightest, 3, 1, 1), GLOW, LAMP) + 1e-3  # a lamp's rim has none either
        say = say / _mean(say)
        colours = _mean(say * signal).clamp(min=1 / MAX_GAIN / 2)
        balance = darkness * GREY_WORLD * (colours.mean(1, keepdim=True) / colours).clamp(0.5, 2).log()
        level = _mean(say * levels.square()).sqrt().clamp(1e-3, 0.9)
        target, middle, white = (math.log(x / (1 - x)) for x in (self.exposure_level, MIDDLE, WHITE))
        exposure = darkness * ((target - _log_odds(level)).clamp(0, math.log(MAX_GAIN)) + more)

        given = _light_of(levels)
        light = given + exposure
        depth = _excess(middle - light)
        pull = SHADOW_PULL * (1 - (1 - SMALL_PULL) * fade(_blur(depth.clamp(max=1), FAR), SMALL, WIDE))
        raised = (pull * depth).clamp(max=math.log(MAX_SHADOW_GAIN))
        height = _excess(light - middle) + 1e-3  # no subnormal powers
        top = _blur(height**4, FAR) / _blur(height**3, FAR).clamp(min=1e-6)  # a soft maximum of the surroundings
        lowered = height * (1 - (white - middle) / top.clamp(min=white - middle)).clamp(max=MAX_HIGHLIGHT_PULL)
        log_gains = (exposure + raised - lowered).clamp(0, math.log(MAX_GAIN)) * fade(given.sigmoid(), MIDDLE, WHITE)

        gains = (log_gains + balance * (log_gains / exposure.clamp(min=1e-3)).clamp(max=1)).exp()
        usual_gain = _mean(log_gains.square()) / _mean(log_gains).clamp(min=1e-3)  # of the part that is lifted
        return Tone(gains, usual_gain, 1 - fade(log_gains, CLEAN_GAIN, NOISY_GAIN), black)
