"""What a mine's cameras do to a picture, as an augmentation of whole batches on the training device.

Each effect takes RGB in [0, 1], (B, 3, H, W), and draws its own strength for each image. Nothing is read back to the
host or copied from it, so that a CUDA graph can hold it all.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmdet.registry import MODELS
from torch import Tensor, nn

from mine_mm.errors import UserError

BLOCK = 8  # a codec's, in pixels


def _uniform(images: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return images.new_empty(len(images), channels, 1, 1).uniform_(low, high)


def _grey(images: Tensor) -> Tensor:
    red, green, blue = images.split(1, dim=1)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def _clouds(images: Tensor, cells: int) -> Tensor:
    """A smooth random map from 0 to 1, (B, 1, H, W)."""
    return F.interpolate(images.new_empty(len(images), 1, cells, cells).uniform_(), images.shape[2:], mode='bilinear')


def _glow(images: Tensor, least: float, most: float) -> Tensor:
    """A lamp's halo at a random place, 1 in its middle. Its radius is a share of the picture."""
    y, x = (torch.linspace(0, 1, side, device=images.device) for side in images.shape[2:])
    radius = _uniform(images, math.log(least), math.log(most)).exp()
    across, down = (x - _uniform(images, 0, 1)) / radius, (y[:, None] - _uniform(images, 0, 1)) / radius
    return (1 + across.square() + down.square()) ** -1.5


def colour(images: Tensor) -> Tensor:
    """Saturation, white balance, exposure and contrast."""
    images = torch.lerp(_grey(images), images, _uniform(images, 0.2, 1.5)).clamp(0, 1)
    gains = _uniform(images, 0.88, 1.12, channels=3) * _uniform(images, 0.6, 1.4)
    return images ** _uniform(images, -0.45, 0.45).exp() * gains


def infrared(images: Tensor) -> Tensor:
    """Grey, and lit from the camera. Dyes reflect infrared as they please, so the channels mix at random."""
    mix = _uniform(images, 0, 1, channels=3).square() + 0.02
    grey = (images * (mix / mix.sum(1, keepdim=True))).sum(1, keepdim=True) ** _uniform(images, 0.5, 1.3)
    return (grey * (0.45 + _glow(images, 0.3, 1.0))).expand_as(images)


def backlight(images: Tensor) -> Tensor:
    """Silhouettes: what is dark loses its detail, and what is bright burns out."""
    curve = ((_grey(images) - _uniform(images, 0.3, 0.6)) * _uniform(images, 5, 12)).sigmoid()
    return images * (0.25 + 1.3 * curve)


def haze(images: Tensor) -> Tensor:
    veil = _uniform(images, 0.1, 0.65) * (0.5 + 0.5 * _clouds(images, 4))
    return torch.lerp(images, _uniform(images, 0.35, 0.9) * _uniform(images, 0.93, 1.07, channels=3), veil)


def glare(images: Tensor) -> Tensor:
    """A roadway lamp and a smaller one that shine into the lens."""
    light = _glow(images, 0.04, 0.25) * _uniform(images, 0.5, 1.6) + _glow(images, 0.01, 0.04) * 2
    return images + light * _uniform(images, 0.85, 1, channels=3)


def blur(images: Tensor) -> Tensor:
    """From over-sharpened to out of focus."""
    return torch.lerp(images, F.avg_pool2d(images, 3, 1, 1, count_include_pad=False), _uniform(images, -1.5, 1.2))


def darkness(images: Tensor) -> Tensor:
    """The low-light paper's synthesis, from a milder start: a power, and Gaussian noise."""
    return images ** _uniform(images, 1.5, 5) + 25 / 255 * _uniform(images, 0, 1) * torch.randn_like(images)


def codec(images: Tensor) -> Tensor:
    """Blocks: colour at half size, and brightness with the cosine coefficients of each block rounded."""
    grey, steps = _grey(images), torch.arange(BLOCK, device=images.device).float()
    chroma = F.interpolate(F.avg_pool2d(images - grey, 2), scale_factor=2.0)
    basis = (math.pi * steps[:, None] * (steps + 0.5) / BLOCK).cos()
    basis = basis / basis.norm(dim=1, keepdim=True)
    basis = torch.kron(basis, basis)  # (64, 64)
    coefficients = F.pixel_unshuffle(grey, BLOCK).movedim(1, -1) @ basis.T  # (B, H / 8, W / 8, 64)
    quantum = _uniform(images, 0.02, 0.12) * (1 + 0.25 * (steps[:, None] + steps).flatten())
    return F.pixel_shuffle(((coefficients / quantum).round() * quantum @ basis).movedim(-1, 1), BLOCK) + chroma


# In the order in which they happen, each with the share of the images that it changes by default.
EFFECTS: dict[Callable[[Tensor], Tensor], float] = {
    colour: 0.8,
    backlight: 0.15,
    haze: 0.2,
    glare: 0.25,
    infrared: 0.2,
    blur: 0.4,
    darkness: 0.15,
    codec: 0.3,
}


@MODELS.register_module()
class BatchCameraEffects(nn.Module):
    """One of a data preprocessor's `batch_augments`. That must give RGB, with sides that are multiples of 8.

    Args:
        mean, std: The data preprocessor's.
        shares: For any of `EFFECTS` by name, the share of the images that it changes.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, mean: Sequence[float], std: Sequence[float], **shares: float) -> None:
        super().__init__()
        known = [effect.__name__ for effect in EFFECTS]
        if unknown := shares.keys() - set(known):
            raise UserError(f'BatchCameraEffects has no effect {min(unknown)!r}. It has {", ".join(known)}.')
        self.shares = {effect: shares.get(effect.__name__, share) for effect, share in EFFECTS.items()}
        for name, values in dict(mean=mean, std=std).items():
            self.register_buffer(name, torch.tensor(values).view(3, 1, 1) / 255, persistent=False)

    @torch.no_grad()
    def forward(self, inputs: Tensor, data_samples: Any) -> tuple[Tensor, Any]:
        with torch.autocast(inputs.device.type, enabled=False):
            images = torch.addcmul(self.mean, inputs.float(), self.std).clamp_(0, 1)
            for effect, share in self.shares.items():
                if count := math.ceil(share * len(images)):  # a fixed number is worked on, and so a fixed shape
                    drawn = torch.rand(len(images), device=images.device).argsort()[:count]
                    before = images[drawn]
                    kept = _uniform(before, 0, 1) < share * len(images) / count
                    images.index_copy_(0, drawn, torch.where(kept, effect(before).clamp(0, 1), before))
            return (images - self.mean) / self.std, data_samples
