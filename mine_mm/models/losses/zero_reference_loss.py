"""The zero-reference losses of LIENet and Zero-DCE, equations 5 to 9 of LIENet's paper."""

import torch.nn.functional as F
from mmengine.registry import MODELS
from torch import Tensor, nn

from mine_mm.models.enhancers.lienet import LIENet


def _region_means(image: Tensor, size: int) -> Tensor:
    return F.avg_pool2d(image.mean(1, keepdim=True), size, ceil_mode=True)


def spatial_consistency_loss(image: Tensor, enhanced: Tensor) -> Tensor:
    """Equation 5: contrast between neighbouring 4x4 regions should stay as it was."""
    before, after = _region_means(image, 4), _region_means(enhanced, 4)
    rows, columns = ((after.diff(dim=dim).abs() - before.diff(dim=dim).abs()).square().sum() for dim in (2, 3))
    return 2 * (rows + columns) / before.numel()  # each of two neighbours counts the other


def exposure_loss(enhanced: Tensor, level: float) -> Tensor:
    """Equation 6: each 16x16 region should be as bright as `level`."""
    return (_region_means(enhanced, 16) - level).abs().mean()


def colour_constancy_loss(enhanced: Tensor) -> Tensor:
    """Equation 7: an image should be grey on average."""
    means = enhanced.mean((2, 3))  # (N, 3)
    return (means - means.roll(1, dims=1)).square().sum(1).mean()


def smoothness_loss(curve_map: Tensor) -> Tensor:
    """Equation 8, summed over the three colours and averaged over pixels and passes."""
    down = F.pad(curve_map.diff(dim=2).abs(), (0, 0, 0, 1))
    across = F.pad(curve_map.diff(dim=3).abs(), (0, 1))
    return 3 * (down + across).square().mean()


@MODELS.register_module()
class ZeroReferenceLoss(nn.Module):
    """Equation 9. It runs the enhancer itself, because one term needs the map."""

    def __init__(
        self,
        *,
        exposure_level: float = 0.6,
        spatial_weight: float = 1.0,
        exposure_weight: float = 1.0,
        colour_weight: float = 0.5,
        smoothness_weight: float = 20.0,
    ) -> None:
        super().__init__()
        self.exposure_level = exposure_level
        self.spatial_weight = spatial_weight
        self.exposure_weight = exposure_weight
        self.colour_weight = colour_weight
        self.smoothness_weight = smoothness_weight

    def forward(self, enhancer: LIENet, image: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The enhanced image and the four weighted terms."""
        curve_map = enhancer.estimate_map(image)
        enhanced = enhancer.apply_map(image, curve_map)
        return enhanced, dict(
            loss_spatial=self.spatial_weight * spatial_consistency_loss(image, enhanced),
            loss_exposure=self.exposure_weight * exposure_loss(enhanced, self.exposure_level),
            loss_colour=self.colour_weight * colour_constancy_loss(enhanced),
            loss_smoothness=self.smoothness_weight * smoothness_loss(curve_map),
        )
