"""Our side of a checkpoint: its format version, writing it whole, and fitting its weights to a model."""

import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mine_mm import __version__
from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.errors import UserError

FORMAT_VERSION = 1
CLASS_LAYER = re.compile(r'class_branches\.\d\.\d\.(weight|bias)$')


def stamp(**facts: object) -> dict:
    """What goes under `meta['mine_mm']`. It is plain data."""
    return dict(format_version=FORMAT_VERSION, version=__version__, **facts)


def stamp_of(checkpoint: Mapping) -> dict:
    """A checkpoint's stamp, which is empty if another program wrote it."""
    return checkpoint.get('meta', {}).get('mine_mm', {})


def classes_of(checkpoint: Mapping) -> tuple[str, ...]:
    """The names of the classes that a checkpoint learnt, if it states them."""
    meta = checkpoint.get('meta', {})
    return tuple(meta.get('dataset_meta', {}).get('classes') or meta.get('CLASSES') or ())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a name to write to. `path` then changes in one step, or not at all."""
    partial = path.with_name(f'.{path.name}.partial')
    try:
        yield partial
        with partial.open('rb+') as file:
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        kept = ' The earlier file is whole.' if path.is_file() else ''
        raise UserError(f'Cannot write {path}: {error.strerror}.{kept} Make room, or name another folder.') from error
    finally:
        partial.unlink(missing_ok=True)


def write_checkpoint(checkpoint: dict, path: str | Path) -> None:
    buffer = io.BytesIO()  # torch would report a full disk as a RuntimeError that hides the cause
    torch.save({**checkpoint, 'meta': {'mine_mm': stamp(), **checkpoint.get('meta', {})}}, buffer)
    with replacing(Path(path)) as partial:
        partial.write_bytes(buffer.getbuffer())


def open_checkpoint(path: str | Path) -> dict:
    """Read a checkpoint as data. The result has its weights under `state_dict`."""
    checkpoint = read_checkpoint(path)
    version = stamp_of(checkpoint).get('format_version', FORMAT_VERSION)
    if version > FORMAT_VERSION:
        raise UserError(
            f'{path} has format version {version}, and this release reads {FORMAT_VERSION}. Upgrade mine_mm.'
        )
    if 'state_dict' not in checkpoint:
        checkpoint = dict(meta={}, state_dict=checkpoint)
    checkpoint.setdefault('meta', {})
    weights = checkpoint['state_dict']
    if not isinstance(weights, Mapping) or not any(isinstance(value, Tensor) for value in weights.values()):
        raise UserError(f'{path} holds no weights. Name a checkpoint that a training wrote, such as best.pth.')
    return checkpoint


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

    def without(self, prefix: str) -> 'Fit':
        return Fit(*([key for key in keys if not key.startswith(prefix)] for keys in self))

    def describe(self, most: int = 4) -> str:
        titles = ('not in the checkpoint', 'not in the model', 'of another shape')
        return '; '.join(
            f'{len(keys)} {title} ({", ".join(keys[:most])}{", ..." if len(keys) > most else ""})'
            for title, keys in zip(titles, self, strict=True)
            if keys
        )


def with_classes(checkpoint: Mapping, model: nn.Module, classes: Sequence[str]) -> dict[str, Tensor]:
    """The checkpoint's weights, with YOLOv8's class layers in the order of `classes`. New ones are the model's own."""
    weights, own, learnt = (
        dict(checkpoint['state_dict']),
        model.state_dict(),
        [*map(str.casefold, classes_of(checkpoint))],
    )
    for key in filter(CLASS_LAYER.search, weights.keys() & own.keys()):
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
