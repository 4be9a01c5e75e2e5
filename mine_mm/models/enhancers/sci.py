"""Self-calibrated illumination (Ma et al., 2022), a baseline."""

import itertools

import torch
import torch.nn.functional as F
from mmengine.registry import MODELS
from torch import Tensor, nn

from .registry import register_enhancer

TO_YUV = ((0.299, 0.587, 0.114), (-0.169, -0.331, 0.5), (0.5, -0.419, -0.081))
HALF_WINDOW = [offset for offset in itertools.product(range(3), range(-2, 3)) if offset > (0, 0)]


def _layer(in_channels: int, out_channels: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(in_channels, out_channels, 3, padding=1), nn.BatchNorm2d(out_channels), nn.ReLU())


@register_enhancer
class SCI(nn.Module):
    """Three 3-channel convolutions add a residual to the picture to give its illumination, which is divided out."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 3, 3, padding=1)
        self.block = _layer(3, 3)
        self.output = nn.Conv2d(3, 3, 3, padding=1)

    def illumination(self, image: Tensor) -> Tensor:
        x = self.stem(image).relu()
        return (image + self.output(x + self.block(x)).sigmoid()).clamp(1e-4, 1)

    def forward(self, image: Tensor) -> Tensor:
        return (image / self.illumination(image)).clamp(0, 1)


def edge_aware_smoothness(image: Tensor, light: Tensor, sigma: float) -> Tensor:
    """The light's differences within 5x5 windows, each weighted by how alike the picture's colours are there."""
    yuv, (height, width) = torch.einsum('kc,nchw->nkhw', image.new_tensor(TO_YUV), image.detach()), image.shape[2:]
    terms = []
    for down, across in HALF_WINDOW:
        here = (..., slice(0, height - down), slice(max(-across, 0), width - max(across, 0)))
        there = (..., slice(down, height), slice(max(across, 0), width - max(-across, 0)))
        alike = (-(yuv[here] - yuv[there]).square().sum(1, keepdim=True) / (2 * sigma**2)).exp()
        terms.append((alike * (light[here] - light[there]).abs()).mean())
    return 2 * torch.stack(terms).sum()


@MODELS.register_module()
class SelfCalibratedLoss(nn.Module):
    """Fidelity and smoothness over `stages` that share the enhancer's weights.

    A calibration network, which belongs to this loss and so is left out of prediction, gives each stage its input.
    """

    def __init__(self, *, stages: int = 3, fidelity_weight: float = 1.5, sigma: float = 0.1) -> None:
        super().__init__()
        self.stages = stages
        self.fidelity_weight = fidelity_weight
        self.sigma = sigma
        self.calibration = nn.Sequential(_layer(3, 16), _layer(16, 16), nn.Conv2d(16, 3, 3, padding=1), nn.Sigmoid())

    def forward(self, enhancer: SCI, image: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        results: list[Tensor] = []
        stage_input, fidelity, smoothness = image, image.new_zeros(()), image.new_zeros(())
        for stage in range(self.stages):
            if stage:
                stage_input = image + results[-1] - self.calibration(results[-1])
            light = enhancer.illumination(stage_input)
            results.append((image / light).clamp(0, 1))
            fidelity = fidelity + self.fidelity_weight * F.mse_loss(light, stage_input)
            smoothness = smoothness + edge_aware_smoothness(stage_input, light, self.sigma)
        return results[0], dict(loss_fidelity=fidelity, loss_smoothness=smoothness)
