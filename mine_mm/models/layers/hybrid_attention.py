"""The residual hybrid attention group of HAT (Chen et al., 2023), and a slim form of it."""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .yolov8_blocks import ConvBlock

HEAD_WIDTH, SLIM_HEAD_WIDTH = 30, 48  # HAT's has 6 heads on 180 channels
CONVOLUTION_WEIGHT = 0.01  # HAT's alpha
OUTSIDE = -1e4  # the logit of a key beyond the map's edge; finite in 16 bits


def _margin(window: int) -> int:
    """HAT's overlapping windows are half as wide again."""
    return max(window // 4, 1)


def _spans(length: int, window: int, margin: int, shift: int, device: torch.device) -> Tensor:
    """Along one side, the coordinates that each window covers, (windows, window + 2 * margin). Some lie outside."""
    starts = torch.arange(-shift, length, window, device=device)
    return starts[:, None] + torch.arange(-margin, window + margin, device=device)


def _crossed(rows: Tensor, columns: Tensor) -> Tensor:
    """Every sum of a row's and a column's value, as (windows, places in a window)."""
    return (rows[:, None, :, None] + columns[None, :, None, :]).flatten(0, 1).flatten(1)


class WindowAttention(nn.Module):
    """Each pixel attends to its square window, widened by `margin`, with a learnt bias for each relative position.

    Maps are (B, H, W, C), of any size: windows are gathered by index, and keys beyond the edge get no weight. So a
    `shift` of the windows, up and to the left, equals Swin's cyclic shift with its mask.
    """

    offsets: Tensor

    def __init__(self, channels: int, *, window: int, head_width: int, margin: int = 0, shift: int = 0) -> None:
        super().__init__()
        self.window, self.margin, self.shift = window, margin, shift
        self.num_heads = max(count for count in range(1, max(channels // head_width, 1) + 1) if channels % count == 0)
        self.queries = nn.Linear(channels, channels)
        self.keys = nn.Linear(channels, channels, bias=False)  # a bias would shift all of a query's logits alike
        self.values = nn.Linear(channels, channels)
        self.project = nn.Linear(channels, channels)
        side = 2 * (window + margin) - 1
        self.position_bias = nn.Parameter(nn.init.trunc_normal_(torch.empty(self.num_heads, side * side), std=0.02))
        along = torch.arange(window + 2 * margin) - torch.arange(window)[:, None] + window - 1  # key less query
        self.register_buffer('offsets', _crossed(along * side, along), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, height, width, channels = x.shape
        tokens = x.flatten(1, 2)

        def gather(layer: nn.Linear, places: Tensor) -> Tensor:  # (B, windows, heads, places, head width)
            picked = layer(tokens).index_select(1, places.flatten())
            return picked.view(batch, *places.shape, self.num_heads, channels // self.num_heads).transpose(2, 3)

        own, _ = self._places(height, width, 0, x.device)
        seen, outside = self._places(height, width, self.margin, x.device)
        queries = gather(self.queries, own) * (channels // self.num_heads) ** -0.5
        logits = queries @ gather(self.keys, seen).transpose(3, 4)
        logits += self.position_bias[:, self.offsets].to(logits.dtype)
        logits += OUTSIDE * outside[:, None, None, :].to(logits.dtype)
        attended = logits.softmax(4) @ gather(self.values, seen)

        across = (width + self.shift + self.window - 1) // self.window
        attended = attended.transpose(2, 3).reshape(batch, -1, across, self.window, self.window * channels)
        whole = attended.transpose(2, 3).reshape(batch, -1, across * self.window, channels)
        return self.project(whole[:, self.shift : self.shift + height, self.shift : self.shift + width])

    def _places(self, height: int, width: int, margin: int, device: torch.device) -> tuple[Tensor, Tensor]:
        """For each window, the index of each pixel, and whether it lies outside the map."""
        rows, columns = (_spans(length, self.window, margin, self.shift, device) for length in (height, width))
        near_rows, near_columns = rows.clamp(0, height - 1), columns.clamp(0, width - 1)
        outside = _crossed((rows - near_rows).abs(), (columns - near_columns).abs()) > 0
        return _crossed(near_rows * width, near_columns), outside


class ChannelAttentionConv(nn.Module):
    """Two 3x3 convolutions through a narrow layer, then a gate on each channel. Maps are (B, H, W, C)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(channels // 3, 1)
        self.convs = nn.Sequential(
            nn.Conv2d(channels, narrow, 3, padding=1), nn.GELU(), nn.Conv2d(narrow, channels, 3, padding=1)
        )
        self.squeeze = nn.Linear(channels, narrow)
        self.excite = nn.Linear(narrow, channels)

    def forward(self, x: Tensor) -> Tensor:
        x = self.convs(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return x * self.excite(F.silu(self.squeeze(x.mean((1, 2), keepdim=True)))).sigmoid()


class AttentionBlock(nn.Module):
    """A transformer block. Without a margin it is HAT's hybrid block, and with one its overlapping cross-attention."""

    def __init__(self, channels: int, *, margin: int = 0, **attention: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.attention = WindowAttention(channels, margin=margin, **attention)
        self.convolution = None if margin else ChannelAttentionConv(channels)
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels), nn.Linear(channels, 2 * channels), nn.GELU(), nn.Linear(2 * channels, channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        x = x + self.attention(normed)
        if self.convolution is not None:
            x = x + CONVOLUTION_WEIGHT * self.convolution(normed)
        return x + self.mlp(x)


class HybridAttentionGroup(nn.Module):
    """`depth` hybrid blocks, overlapping cross-attention and a 3x3 convolution, added to the input.

    Every second hybrid block shifts its windows by half their side.
    """

    def __init__(self, channels: int, *, depth: int, window: int) -> None:
        super().__init__()
        block = partial(AttentionBlock, channels, window=window, head_width=HEAD_WIDTH)
        self.blocks = nn.Sequential(
            *(block(shift=place % 2 * (window // 2)) for place in range(depth)), block(margin=_margin(window))
        )
        self.conv = ConvBlock(channels, channels, 3)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv(self.blocks(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))


class SlimAttentionGroup(nn.Module):
    """Narrow, attend within windows and then across their edges, widen, and add to the input."""

    def __init__(self, channels: int, *, attention_ratio: float, window: int) -> None:
        super().__init__()
        width = max(round(channels * attention_ratio), 4)
        block = partial(AttentionBlock, width, window=window, head_width=SLIM_HEAD_WIDTH)
        self.narrow = ConvBlock(channels, width, activate=False)
        self.blocks = nn.Sequential(block(), block(margin=_margin(window)))
        self.widen = ConvBlock(width, channels)

    def forward(self, x: Tensor) -> Tensor:
        attended = self.blocks(self.narrow(x).permute(0, 2, 3, 1))
        return x + self.widen(attended.permute(0, 3, 1, 2))
