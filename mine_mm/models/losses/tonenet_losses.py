"""Training ToneNet's denoiser, without references and with them. Each loss runs the network itself."""

import torch
import torch.nn.functional as F
from mmengine.registry import MODELS
from torch import Tensor, nn

from mine_mm.models.enhancers.tonenet import ToneNet

from .ssim_loss import ms_ssim


@MODELS.register_module()
class NeighbourLoss(nn.Module):
    """Noise to noise, from one dark picture, after Neighbor2Neighbor (Huang et al., 2021).

    The network sees every second pixel, and must give what that pixel's eight neighbours say of it. They share its
    scene and not its noise. Their weights are exact for a quadratic surface, so the target is not blurred.
    """

    def forward(self, enhancer: ToneNet, image: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        tone = enhancer.meter(enhancer.thumbnail_of(image))
        lifted = tone.lift(image)
        height, width = lifted.shape[2:]

        def every_second(down: int, across: int) -> Tensor:
            return lifted[..., 1 + down : height - 1 + down : 2, 1 + across : width - 1 + across : 2]

        sides = every_second(-1, 0) + every_second(1, 0) + every_second(0, -1) + every_second(0, 1)
        corners = every_second(-1, -1) + every_second(-1, 1) + every_second(1, -1) + every_second(1, 1)
        seen = every_second(0, 0)
        denoised = seen + enhancer.correction(seen, tone.log_gain)
        return lifted, dict(loss_noise=100 * F.mse_loss(denoised, sides / 2 - corners / 4))


@MODELS.register_module()
class MatchedExposureLoss(nn.Module):
    """L1 and SSIM against the reference on a `crop`, with the curve set to the reference's own brightness.

    How bright a photographer made a reference cannot be told from the dark picture. Left in the loss, that error is
    several times the noise's, and the denoiser learns little.
    """

    def __init__(self, *, crop: int = 160, ssim_share: float = 0.5) -> None:
        super().__init__()
        self.crop = crop
        self.ssim_share = ssim_share

    def forward(self, enhancer: ToneNet, image: Tensor, reference: Tensor) -> Tensor:
        thumbnail, wanted = enhancer.thumbnail_of(image), reference.mean((1, 2, 3), keepdim=True).logit(0.01)
        more = torch.zeros_like(wanted)
        for _ in range(4):
            reached = enhancer.meter(thumbnail, more).lift(thumbnail).mean((1, 2, 3), keepdim=True)
            more = (more + wanted - reached.logit(0.01)).clamp(-2, 2)
        tone = enhancer.meter(thumbnail, more)
        top, left = (int(torch.randint(max(side - self.crop, 0) + 1, ())) for side in image.shape[2:])
        window = (..., slice(top, top + self.crop), slice(left, left + self.crop))
        lifted = tone.lift(image)[window]
        strength = tone.strength_over(image)[window]
        pair = lifted + strength * enhancer.correction(lifted, tone.log_gain), reference[window]
        with torch.autocast(image.device.type, enabled=False):
            return torch.lerp(F.l1_loss(*pair), 1 - ms_ssim(*pair, scales=1), self.ssim_share)
