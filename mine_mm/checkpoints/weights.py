"""Fitting a checkpoint's weights to a model."""

from collections.abc import Mapping
from typing import NamedTuple

from torch import Tensor, nn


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


def load_what_fits(model: nn.Module, weights: Mapping[str, Tensor]) -> Fit:
    """Load every weight whose name and shape the model has."""
    own = model.state_dict()
    other_shape = [key for key, value in weights.items() if key in own and own[key].shape != value.shape]
    result = model.load_state_dict({key: weights[key] for key in weights if key not in other_shape}, strict=False)
    missing = [key for key in result.missing_keys if key not in other_shape]
    unexpected = [key for key in result.unexpected_keys if not key.startswith('data_preprocessor.')]
    return Fit(missing, unexpected, other_shape)


def widened_class_branch(weights: Mapping[str, Tensor]) -> int | None:
    """The width of YOLOv8's class branch, if many classes made it wider than its input. Fine-tuning keeps it so."""
    first = weights.get('bbox_head.class_branches.0.0.conv.weight')
    return len(first) if first is not None and len(first) > first.shape[1] else None
