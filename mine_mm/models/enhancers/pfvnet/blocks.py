"""PFVnet's blocks. Each takes and gives (B, C, H, W)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mine_mm.checkpoints.migrations import refuse_other_form


def depthwise(channels: int, kernel_size: int) -> nn.Conv2d:
    return nn.Conv2d(channels, channels, kernel_size, padding=kernel_size // 2, groups=channels)


def mlp(channels: int, ratio: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(channels, ratio * channels, 1), nn.GELU(), nn.Conv2d(ratio * channels, channels, 1))


class IELayer(nn.Module):
    """Equation 1: a gain and an offset for each channel, which start as the identity."""

    def __init__(self) -> None:
        super().__init__()
        self.gamma = nn.Parameter(torch.ones(3, 1, 1))
        self.beta = nn.Parameter(torch.zeros(3, 1, 1))

    def forward(self, x: Tensor) -> Tensor:
        return self.gamma * x + self.beta


class ParallelMix(nn.Module):
    """Two branches, mixed by two learnt scalars, normalised, and added to the input."""

    def __init__(self, first: nn.Module, second: nn.Module, channels: int, groups: int) -> None:
        super().__init__()
        self.first, self.second = first, second
        self.shares = nn.Parameter(torch.full((2,), 0.5))
        self.norm = nn.GroupNorm(groups, channels)
        nn.init.constant_(self.norm.weight, 0.1)  # or its unit variance would drown the picture in the residual

    def forward(self, x: Tensor) -> Tensor:
        return x + self.norm(self.shares[0] * self.first(x) + self.shares[1] * self.second(x))


class PMC(ParallelMix):
    """The parallel mixed convolution: 5x5 beside 7x7, each depthwise and followed by ConvNeXt's MLP."""

    def __init__(self, channels: int, *, mlp_ratio: int, groups: int) -> None:
        small, large = (nn.Sequential(depthwise(channels, size), mlp(channels, mlp_ratio)) for size in (5, 7))
        super().__init__(small, large, channels, groups)


class SelfAttention(nn.Module):
    """Over the whole map. On a GPU, torch runs it as FlashAttention."""

    def __init__(self, channels: int, num_heads: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.norm = nn.LayerNorm(channels)
        self.queries_keys_values = nn.Linear(channels, 3 * channels)

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        parts = self.queries_keys_values(self.norm(x.permute(0, 2, 3, 1)))
        queries, keys, values = parts.reshape(batch, -1, 3, self.num_heads, channels // self.num_heads).permute(
            2, 0, 3, 1, 4
        )
        attended = F.scaled_dot_product_attention(queries, keys, values)  # (B, heads, HW, head width)
        return attended.transpose(1, 2).reshape(batch, height, width, channels).permute(0, 3, 1, 2)


class PMAC(ParallelMix):
    """The parallel mixed attention and convolution: self-attention beside a depthwise 3x3, each followed by an MLP."""

    def __init__(self, channels: int, *, num_heads: int, mlp_ratio: int, groups: int) -> None:
        mixers = SelfAttention(channels, num_heads), depthwise(channels, 3)
        attention, local = (nn.Sequential(mixer, mlp(channels, mlp_ratio)) for mixer in mixers)
        super().__init__(attention, local, channels, groups)


class MixedDown(nn.Module):
    """Max pooling beside a stride-2 convolution, fused. It halves the size and doubles the channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.strided = nn.Conv2d(channels, channels, 3, stride=2, padding=1)
        self.fuse = nn.Conv2d(2 * channels, 2 * channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.fuse(torch.cat([F.max_pool2d(x, 2), self.strided(x)], dim=1))


class MixedUp(nn.Module):
    """Bilinear interpolation beside a pixel shuffle, fused. It doubles the size and halves the channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.smooth = nn.Conv2d(channels, channels // 2, 1)
        self.shuffled = nn.Sequential(nn.Conv2d(channels, 2 * channels, 1), nn.PixelShuffle(2))
        self.fuse = nn.Conv2d(channels, channels // 2, 1)

    def forward(self, x: Tensor) -> Tensor:
        smooth = F.interpolate(self.smooth(x), scale_factor=2.0, mode='bilinear')
        return self.fuse(torch.cat([smooth, self.shuffled(x)], dim=1))


class CBAM(nn.Module):
    """A gate on channels and then one on places, each from means and maxima (Woo et al., 2018).

    timm's has a batch norm in the second gate. PFVnet has none, so that it computes in training as it does afterwards.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(channels // 8, 4)
        self.channel_gate = nn.Sequential(nn.Conv2d(channels, narrow, 1), nn.GELU(), nn.Conv2d(narrow, channels, 1))
        self.place_gate = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: Tensor) -> Tensor:
        x = x * (self.channel_gate(x.mean((2, 3), True)) + self.channel_gate(x.amax((2, 3), True))).sigmoid()
        return x * self.place_gate(torch.cat([x.mean(1, True), x.amax(1, True)], dim=1)).sigmoid()


class ForwardBlock(nn.Module):
    """In the paper's order: two 1x1 convolutions, depthwise, activation, norm and CBAM. We add the input to that."""

    def __init__(self, channels: int, *, expansion: int, groups: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(*self.convolutions(channels, expansion * channels, groups), CBAM(channels))
        refuse_other_form(
            self, 'layers.1.weight', "Those of release 0.1.0's PFVnet need forward_block='inverted_bottleneck'."
        )

    @staticmethod
    def convolutions(channels: int, wide: int, groups: int) -> list[nn.Module]:
        there_and_back = nn.Conv2d(channels, wide, 1), nn.Conv2d(wide, channels, 1)
        return [*there_and_back, depthwise(channels, 3), nn.GELU(), nn.GroupNorm(groups, channels)]

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


class InvertedForwardBlock(ForwardBlock):
    """The second 1x1 comes after the norm, as in MobileNetV2, so that the activation works on the wide map."""

    @staticmethod
    def convolutions(channels: int, wide: int, groups: int) -> list[nn.Module]:
        return [
            nn.Conv2d(channels, wide, 1),
            depthwise(wide, 3),
            nn.GELU(),
            nn.GroupNorm(groups, wide),
            nn.Conv2d(wide, channels, 1),
        ]


FORWARD_BLOCKS = dict(paper=ForwardBlock, inverted_bottleneck=InvertedForwardBlock)
