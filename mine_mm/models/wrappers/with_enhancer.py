"""Putting an enhancer in front of a detector or a segmentor."""

from collections.abc import Sequence
from functools import cache, reduce
from typing import Any

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from mine_mm.checkpoints.format import open_checkpoint
from mine_mm.checkpoints.weights import load_what_fits, weights_under
from mine_mm.errors import UserError

PADDING_TOLERANCE = 0.25 / 255


def find_padding(image: Tensor, colours: Tensor) -> Tensor:
    """Where RGB images (N, 3, H, W) are padded with one of `colours` (K, 3), as (N, 1, H, W).

    Padding is what a straight run of such a colour joins to the border, which covers letterboxes and mosaics. It is
    read from the pixels because an exported graph gets nothing else.
    """
    distances = (reduce(torch.maximum, (image - colour[:, None, None]).abs_().split(1, dim=1)) for colour in colours)
    content = (reduce(torch.minimum, distances) > PADDING_TOLERANCE).float()
    margins = []
    for dim, shape in ((2, (-1, 1)), (3, (-1,))):
        steps = torch.arange(1, image.shape[dim] + 1, dtype=torch.float, device=image.device).view(shape)
        for ramp in (steps, steps.flip(0)):  # past the last of the content, from either side
            margins.append(ramp > (content * ramp).amax(dim, keepdim=True))
    return reduce(torch.logical_or, margins)


def gives_rgb(preprocessor: Any) -> bool:
    """Whether a data preprocessor turns BGR into RGB. mmdet and mmseg keep that under different names."""
    return any(getattr(preprocessor, name, False) for name in ('_channel_conversion', 'channel_conversion'))


class EnhancerMixin(nn.Module):
    """Enhances the host's input ahead of `extract_feat`. The only keys that it adds are `enhancer.*`."""

    data_preprocessor: Any
    input_scale: Tensor
    input_offset: Tensor
    padding_colours: Tensor
    host_class: type

    def __reduce__(self) -> tuple:
        """pickle finds a class by its name, and there is one of these for any host."""
        return _blank_model, (self.host_class,), self.__getstate__()

    def attach_enhancer(
        self,
        *,
        frozen: bool = True,
        skip_in_training: bool = False,
        checkpoint: str | None = None,
        loss: dict | None = None,
        pad_values: Sequence[float | Sequence[float]] = (114,),
        **network: Any,
    ) -> None:
        """Build the enhancer from `network`.

        Args:
            frozen: Whether training leaves the enhancer as it is.
            skip_in_training: Whether the host learns from unenhanced images, as the coal-rock paper's does.
            checkpoint: Its starting weights, from stage one or from another pipeline. Only training reads the file.
            loss: A loss of its own, added to the host's when it is not frozen.
            pad_values: The grey levels or BGR colours with which the data pipeline pads.
        """
        if frozen and loss:
            raise UserError('A frozen enhancer cannot learn from a loss. Set model.enhancer.frozen=False, or drop it.')
        if skip_in_training and not frozen:
            raise UserError('An enhancer that training skips cannot learn. Drop skip_in_training or frozen=False.')
        self.enhancer = MODELS.build(network).requires_grad_(not frozen)
        self.enhancer_frozen, self.enhancer_skipped_in_training = frozen, skip_in_training
        self.enhancer_checkpoint = checkpoint
        self.enhancer_loss = MODELS.build(loss) if loss else None
        self._enhancer_losses: dict[str, Tensor] = {}

        host = self.data_preprocessor
        self.input_is_rgb = gives_rgb(host)
        scale = getattr(host, 'std', torch.ones(3)).flatten().expand(3) / 255
        offset = getattr(host, 'mean', torch.zeros(3)).flatten().expand(3) / 255
        batch_padding = scale * getattr(host, 'pad_value', getattr(host, 'pad_val', 0)) + offset
        colours = [torch.tensor(value).expand(3).flip(0) / 255 for value in pad_values]
        colours.append(batch_padding if self.input_is_rgb else batch_padding.flip(0))
        self.register_buffer('input_scale', scale.view(3, 1, 1), persistent=False)
        self.register_buffer('input_offset', offset.view(3, 1, 1), persistent=False)
        self.register_buffer('padding_colours', torch.stack(colours).round(decimals=6).unique(dim=0), persistent=False)

    def init_weights(self) -> None:
        super().init_weights()  # type: ignore[misc]
        if self.enhancer_checkpoint:
            self.load_enhancer()

    def load_enhancer(self) -> None:
        weights = open_checkpoint(str(self.enhancer_checkpoint))['state_dict']
        weights = weights_under('generator.', weights) or weights_under('enhancer.', weights) or weights
        if not (fit := load_what_fits(self.enhancer, weights)):
            raise UserError(
                f'{self.enhancer_checkpoint} does not hold weights for this {type(self.enhancer).__name__}: '
                f"{fit.describe()}. Name the checkpoint of the enhancer's own training."
            )

    def train(self, mode: bool = True) -> Any:
        super().train(mode)
        self.enhancer.train(mode and not self.enhancer_frozen)
        return self

    def enhance(self, image: Tensor) -> Tensor:
        """The enhancer's contract, made deaf to padding: it sees the picture's mean colour there, and is undone."""
        padding = find_padding(image, self.padding_colours)
        content = (~padding).to(image.dtype)
        mean = (image * content).sum((2, 3), keepdim=True) / content.sum((2, 3), keepdim=True).clamp(min=1)
        filled = torch.where(padding, mean, image)
        if self.enhancer_loss is not None and self.training:
            enhanced, self._enhancer_losses = self.enhancer_loss(self.enhancer, filled)
        else:
            enhanced = self.enhancer(filled)
        return torch.where(padding, image, enhanced)

    def extract_feat(self, inputs: Tensor) -> Any:
        if self.training and self.enhancer_skipped_in_training:
            return super().extract_feat(inputs)  # type: ignore[misc]
        image = torch.addcmul(self.input_offset, inputs, self.input_scale).clamp(0, 1)
        image = self.enhance(image) if self.input_is_rgb else self.enhance(image.flip(1)).flip(1)
        return super().extract_feat((image - self.input_offset) / self.input_scale)  # type: ignore[misc]

    def loss(self, *args: Any, **kwargs: Any) -> dict[str, Tensor]:
        losses = super().loss(*args, **kwargs)  # type: ignore[misc]
        own, self._enhancer_losses = self._enhancer_losses, {}
        return {**losses, **{f'enhancer.{name}': value for name, value in own.items()}}


@cache
def enhanced_class(host_class: type) -> Any:
    """A subclass of the host, so that its keys, its methods and MMDeploy's rewriters for it all still hold."""
    return type(host_class.__name__, (EnhancerMixin, host_class), dict(host_class=host_class))


def _blank_model(host_class: type) -> nn.Module:
    return object.__new__(enhanced_class(host_class))


@MODELS.register_module(name='WithEnhancer')
def with_enhancer(host: str, enhancer: dict, **host_cfg: Any) -> nn.Module:
    """Build the model of type `host`, with `enhancer` in front. Resolving turns `model.enhancer` into this."""
    with MODELS.switch_scope_and_registry(None) as registry:
        host_class = registry.get(host)
    if host_class is None or not hasattr(host_class, 'extract_feat'):
        raise UserError(f'An enhancer needs a detector or a segmentor as its host, and model.type is {host!r}.')
    model = enhanced_class(host_class)(**host_cfg)
    model.attach_enhancer(**enhancer)
    return model
