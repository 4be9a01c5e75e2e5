"""Our side of a checkpoint: its format version, writing it whole, and opening it."""

import io
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from mine_mm import __version__
from mine_mm.checkpoints.migrations import upgrade_from_format_1
from mine_mm.checkpoints.ultralytics import convert
from mine_mm.compat.checkpoints import read_checkpoint
from mine_mm.compat.downloads import downloaded, is_web_address
from mine_mm.data.replacing import replacing
from mine_mm.errors import UserError

FORMAT_VERSION = 2


def stamp(**facts: object) -> dict:
    """What goes under `meta['mine_mm']`. It is plain data."""
    return dict(format_version=FORMAT_VERSION, version=__version__, **facts)


def stamp_of(checkpoint: Mapping) -> dict:
    """A checkpoint's stamp, which is empty if another program wrote it."""
    return checkpoint.get('meta', {}).get('mine_mm', {})


def classes_of(checkpoint: Mapping) -> tuple[str, ...]:
    """The names of the classes that a checkpoint learnt, if it states them."""
    meta = checkpoint.get('meta', {})
    about = meta.get('dataset_meta', {})
    return tuple(about.get('classes') or about.get('CLASSES') or meta.get('CLASSES') or ())


def write_checkpoint(checkpoint: dict, path: str | Path) -> None:
    buffer = io.BytesIO()  # torch would report a full disk as a RuntimeError that hides the cause
    torch.save({**checkpoint, 'meta': {'mine_mm': stamp(), **checkpoint.get('meta', {})}}, buffer)
    with replacing(Path(path)) as partial:
        partial.write_bytes(buffer.getbuffer())


def can_open(name: str) -> bool:
    """A path or a web address. Other schemes, such as `hf://`, are for mmengine's loaders."""
    return is_web_address(name) or '://' not in name


def open_checkpoint(path: str | Path) -> dict:
    """Read a checkpoint, or a YOLOv8 that Ultralytics saved, as data. The result has its weights under `state_dict`."""
    path = downloaded(str(path)) if is_web_address(path) else path
    try:
        checkpoint = read_checkpoint(path)
    except UserError as error:
        if not str(error.__cause__).startswith('ultralytics.'):
            raise
        checkpoint = convert(Path(path))
    version = stamp_of(checkpoint).get('format_version', FORMAT_VERSION)
    if version > FORMAT_VERSION:
        raise UserError(
            f'{path} has format version {version}, and this release reads {FORMAT_VERSION}. Upgrade mine_mm.'
        )
    if version == 1:
        upgrade_from_format_1(stamp_of(checkpoint).get('config'))
        stamp_of(checkpoint)['format_version'] = FORMAT_VERSION
    if 'state_dict' not in checkpoint:
        checkpoint = dict(meta={}, state_dict=checkpoint)
    checkpoint.setdefault('meta', {})
    weights = checkpoint['state_dict']
    if not isinstance(weights, Mapping) or not any(isinstance(value, Tensor) for value in weights.values()):
        raise UserError(f'{path} holds no weights. Name a checkpoint that a training wrote, such as best.pth.')
    return checkpoint
