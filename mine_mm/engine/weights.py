"""Fitting a checkpoint's weights to a model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .checkpoints import classes_of


def weights_under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): value for key, value in weights.items() if key.startswith(prefix)}


class Fit(NamedTuple):
    """How a checkpoint's weights and a model's differ."""

    missing: list[str]
    unexpected: list[str]
    other_shape: list[str]

    def __bool__(self) -> bool:
        """Whether they do not differ."""
        return not any(self)

    def without(self, prefix: str) -> Fit:
        return Fit(*([key for key in keys if not key.startswith(prefix)] for keys in self))

    def describe(self, most: int = 4) -> str:
        titles = ('not in the checkpoint', 'not in the model', 'of another shape')
        return '; '.join(
            f'{len(keys)} {title} ({", ".join(keys[:most])}{", ..." if len(keys) > most else ""})'
            for title, keys in zip(titles, self, strict=True)
            if keys
        )


def with_classes(checkpoint: Mapping, model: nn.Module, classes: Sequence[str]) -> dict[str, Tensor]:
    """The checkpoint's weights, with a head's `class_outputs` in the order of `classes`. New ones stay as they are."""
    weights, own = dict(checkpoint['state_dict']), model.state_dict()
    learnt = [name.casefold() for name in classes_of(checkpoint)]
    outputs = {layer for part in model.modules() for layer in getattr(part, 'class_outputs', ())}
    layers = {name for name, part in model.named_modules() if part in outputs}
    for key in (key for key in weights.keys() & own.keys() if key.rpartition('.')[0] in layers):
        if weights[key].shape == (len(learnt), *own[key].shape[1:]) and len(own[key]) == len(classes):
            rows = zip(map(str.casefold, classes), own[key].cpu(), strict=True)
            weights[key] = torch.stack(
                [weights[key][learnt.index(n)].to(row) if n in learnt else row for n, row in rows]
            )
    return weights


def load_what_fits(model: nn.Module, weights: Mapping[str, Tensor]) -> Fit:
    """Load every weight whose name and shape the model has."""
    own = model.state_dict()
    other_shape = [key for key, value in weights.items() if key in own and own[key].shape != value.shape]
    result = model.load_state_dict({key: weights[key] for key in weights if key not in other_shape}, strict=False)
    missing = [key for key in result.missing_keys if key not in other_shape]
    unexpected = [key for key in result.unexpected_keys if not key.startswith('data_preprocessor.')]
    return Fit(missing, unexpected, other_shape)
