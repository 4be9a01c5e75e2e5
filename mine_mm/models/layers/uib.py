"""C2f with the universal inverted bottleneck of MobileNetV4 (Qin et al., 2024)."""

from typing import Any

from mmdet.registry import MODELS
from torch import Tensor, nn

from .yolov8_blocks import C2f, ConvBlock


class UniversalInvertedBottleneck(nn.Module):
    """Depthwise, expand, depthwise, project. A kernel size of 0 leaves that depthwise convolution out.

    timm's rounds the wide layer to a multiple of 8, which changes it at scales t and m, and takes no `norm_cfg`.
    """

    def __init__(self, channels: int, *, expansion: float, start_kernel: int, middle_kernel: int) -> None:
        super().__init__()
        wide = round(channels * expansion)
        self.layers = nn.Sequential(
            ConvBlock(channels, channels, start_kernel, groups=channels, activate=False)
            if start_kernel
            else nn.Identity(),
            ConvBlock(channels, wide),
            ConvBlock(wide, wide, middle_kernel, groups=wide) if middle_kernel else nn.Identity(),
            ConvBlock(wide, channels, activate=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


@MODELS.register_module()
class C2f_UIB(C2f):
    """A C2f whose bottlenecks are universal inverted ones. As in MobileNetV4 each has its residual, in the neck too."""

    def __init__(
        self, *sizes: int, expansion: float = 1.5, start_kernel: int = 5, middle_kernel: int = 0, **form: Any
    ) -> None:
        self.block_settings: dict[str, Any] = dict(
            expansion=expansion, start_kernel=start_kernel, middle_kernel=middle_kernel
        )
        super().__init__(*sizes, **form)

    def make_block(self, channels: int, *, residual: bool) -> nn.Module:
        return UniversalInvertedBottleneck(channels, **self.block_settings)
