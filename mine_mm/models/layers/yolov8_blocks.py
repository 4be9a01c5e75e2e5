"""The layers that YOLOv8's backbone, neck and head share."""

import torch
from mmcv.cnn import ConvModule, build_activation_layer, build_norm_layer
from mmdet.registry import MODELS
from torch import Tensor, nn

EPS, MOMENTUM = 1e-3, 0.03


class ConvBlock(ConvModule):
    """Convolution, batch norm and SiLU, padded so that only the stride changes the size."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int = 1,
        *,
        stride: int = 1,
        groups: int = 1,
        activate: bool = True,
    ) -> None:
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            stride=stride,
            padding=(kernel_size - stride + 1) // 2,
            groups=groups,
            norm_cfg=dict(type='BN', eps=EPS, momentum=MOMENTUM),
            act_cfg=dict(type='SiLU') if activate else None,
        )

    def init_weights(self) -> None:
        # torch's default is smaller than mmcv's, and ahead of a norm smaller weights learn faster.
        self.conv.reset_parameters()


def set_norm_and_activation(part: nn.Module, norm_cfg: dict | None, act_cfg: dict | None) -> None:
    """In every `ConvBlock` of `part`, those of a user's own block among them. None keeps batch norm, or SiLU."""
    for block in [each for each in part.modules() if isinstance(each, ConvBlock)]:
        if norm_cfg:
            delattr(block, block.norm_name)
            block.norm_cfg = {'eps': EPS, **norm_cfg}
            block.norm_name, norm = build_norm_layer(block.norm_cfg, block.out_channels)
            if isinstance(norm, nn.modules.batchnorm._BatchNorm):
                norm.momentum = norm_cfg.get('momentum', MOMENTUM)
            block.add_module(block.norm_name, norm)
        if act_cfg and block.with_activation:
            block.act_cfg, block.activate = act_cfg, build_activation_layer(act_cfg)


class Bottleneck(nn.Module):
    """Two 3x3 convolutions, with or without a residual."""

    def __init__(self, channels: int, *, residual: bool) -> None:
        super().__init__()
        self.conv1 = ConvBlock(channels, channels, 3)
        self.conv2 = ConvBlock(channels, channels, 3)
        self.residual = residual

    def forward(self, x: Tensor) -> Tensor:
        out = self.conv2(self.conv1(x))
        return x + out if self.residual else out


@MODELS.register_module()
class C2f(nn.Module):
    """Half of the channels pass a chain of bottlenecks, and every link of the chain reaches the output."""

    def __init__(self, in_channels: int, out_channels: int, num_blocks: int, *, residual: bool) -> None:
        super().__init__()
        half = out_channels // 2
        self.expand = ConvBlock(in_channels, 2 * half)
        self.blocks = nn.ModuleList(self.make_block(half, residual=residual) for _ in range(num_blocks))
        self.fuse = ConvBlock((2 + num_blocks) * half, out_channels)

    def make_block(self, channels: int, *, residual: bool) -> nn.Module:
        return Bottleneck(channels, residual=residual)

    def forward(self, x: Tensor) -> Tensor:
        links = list(self.expand(x).chunk(2, dim=1))
        for block in self.blocks:
            links.append(block(links[-1]))
        return self.fuse(torch.cat(links, dim=1))


def build_c2f(cfg: dict | None, in_channels: int, out_channels: int, num_blocks: int, *, residual: bool) -> nn.Module:
    """A C2f, or the block of the same form that `cfg` names."""
    form = dict(in_channels=in_channels, out_channels=out_channels, num_blocks=num_blocks, residual=residual)
    return MODELS.build({**(cfg or dict(type='C2f')), **form, '_scope_': 'mmdet'})


class SPPF(nn.Module):
    """Max pooling over 5, 9 and 13 pixels, as three 5x5 pools in a row."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.reduce = ConvBlock(channels, channels // 2)
        self.pool = nn.MaxPool2d(5, stride=1, padding=2)
        self.fuse = ConvBlock(channels // 2 * 4, channels)

    def forward(self, x: Tensor) -> Tensor:
        pooled = [self.reduce(x)]
        for _ in range(3):
            pooled.append(self.pool(pooled[-1]))
        return self.fuse(torch.cat(pooled, dim=1))
