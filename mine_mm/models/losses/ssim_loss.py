"""PFVnet's loss: multi-scale structural similarity (Wang et al., 2003) with L1, as Zhao et al. (2017) mix them."""

import torch
import torch.nn.functional as F
from mmengine.registry import MODELS
from torch import Tensor, nn

SCALE_WEIGHTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)
WINDOW, SIGMA = 11, 1.5
C1, C2 = 0.01**2, 0.03**2


def _window_matrix(length: int, like: Tensor) -> Tensor:
    """Rows that each take one whole Gaussian window's mean. On a CPU, this product beats a depthwise convolution."""
    offsets = torch.arange(length).to(like) - torch.arange(length - WINDOW + 1).to(like)[:, None] - WINDOW // 2
    weights = (-0.5 * (offsets.clamp(-WINDOW, WINDOW) / SIGMA) ** 2).exp() * (offsets.abs() <= WINDOW // 2)
    return weights / weights.sum(1, keepdim=True)


def ms_ssim(first: Tensor, second: Tensor, *, scales: int = len(SCALE_WEIGHTS)) -> Tensor:
    """The mean over images and channels in [0, 1]. It takes as many of the `scales` as hold a window."""
    count = sum(min(first.shape[2:]) >> scale >= WINDOW for scale in range(scales))
    product = torch.ones_like(first[..., 0, 0])
    for scale, weight in enumerate(SCALE_WEIGHTS[:count]):
        if scale:
            first, second = F.avg_pool2d(first, 2), F.avg_pool2d(second, 2)
        down, across = (_window_matrix(length, first) for length in first.shape[2:])
        a, b, squares, cross = (down @ (x @ across.T) for x in (first, second, first**2 + second**2, first * second))
        both, each = a * b, a**2 + b**2
        similarity = (2 * (cross - both) + C2) / (squares - each + C2)
        if scale == count - 1:
            similarity = similarity * (2 * both + C1) / (each + C1)
        product = product * similarity.mean((2, 3)).clamp(min=1e-4) ** (weight / sum(SCALE_WEIGHTS[:count]))
    return product.mean()


@MODELS.register_module()
class MSSSIML1Loss(nn.Module):
    """`loss_weight * (ssim_share * (1 - MS-SSIM) + (1 - ssim_share) * L1)`, in float32."""

    def __init__(self, *, ssim_share: float = 0.025, loss_weight: float = 200.0) -> None:
        super().__init__()
        self.ssim_share = ssim_share
        self.loss_weight = loss_weight

    def forward(self, enhanced: Tensor, reference: Tensor) -> Tensor:
        with torch.autocast(enhanced.device.type, enabled=False):
            pair = enhanced.float(), reference.float()
            return self.loss_weight * torch.lerp(F.l1_loss(*pair), 1 - ms_ssim(*pair), self.ssim_share)
