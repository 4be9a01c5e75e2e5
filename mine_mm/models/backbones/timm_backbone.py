"""An ImageNet network from timm in the place of YOLOv8's backbone, for which no weights of a suitable licence exist."""

from itertools import takewhile
from typing import Any

import torch
from mmdet.registry import MODELS
from mmengine.runner import CheckpointLoader
from torch import Tensor, nn

from mine_mm.models.layers.yolov8_blocks import SPPF, ConvBlock, set_norm_and_activation
from mine_mm.models.layers.yolov8_scales import get_scale

from .yolov8_backbone import StagedBackbone


class _Float32Depthwise(nn.Conv2d):
    """On a CPU, the gradients of a wide or strided depthwise kernel take up to ten times as long in bfloat16."""

    def forward(self, x: Tensor) -> Tensor:
        if not (x.is_cpu and x.dtype == torch.bfloat16):
            return super().forward(x)
        with torch.autocast('cpu', enabled=False):
            return super().forward(x.float()).bfloat16()


@MODELS.register_module()
class YOLOv8TimmBackbone(StagedBackbone):
    """The maps of timm's `name`, fitted to the channels of YOLOv8's own backbone, with SPPF on the last.

    `init_cfg` names the weights of timm's network. `norm_cfg` and `act_cfg` are for the layers after it.
    """

    def __init__(
        self, scale: str, name: str, *, norm_cfg: dict | None = None, act_cfg: dict | None = None, **staged: Any
    ) -> None:
        import timm

        super().__init__(**staged)
        self.body = timm.create_model(name, features_only=True, out_indices=self.out_indices)
        for layer in self.body.modules():
            if type(layer) is nn.Conv2d and layer.groups > 1 and (layer.stride[0] > 1 or layer.kernel_size[0] > 3):
                layer.__class__ = _Float32Depthwise
        levels: Any = self.body.feature_info
        widths = [get_scale(scale).stage_channels[index] for index in self.out_indices]
        self.fits = nn.ModuleList(map(ConvBlock, levels.channels(), widths, strict=True))
        self.sppf = SPPF(widths[-1])
        set_norm_and_activation(self, norm_cfg, act_cfg)
        children = list(self.body.children())
        stem = list(takewhile(lambda part: not isinstance(part, nn.Sequential), children))
        self.freeze([stem, *([stage] for stage in getattr(self.body, 'blocks', children[len(stem) :]))])

    def init_weights(self) -> None:
        if self.init_cfg:
            weights = CheckpointLoader.load_checkpoint(self.init_cfg['checkpoint'], 'cpu')
            weights = weights.get('state_dict', weights)
            self.body.load_state_dict({key: weights[key] for key in self.body.state_dict()})

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        maps = self.body(x.contiguous(memory_format=torch.channels_last))
        *finer, coarse = (fit(level) for fit, level in zip(self.fits, maps, strict=True))
        return *finer, self.sppf(coarse)
