"""Names that change when what they name does, so that finished work is reused only while it holds."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from mmengine.runner.checkpoint import CheckpointLoader

import mine_mm.engine  # the loaders that training uses
from mine_mm.paths import user_path

WEIGHT_KEYS = ('load_from', 'pretrained', 'checkpoint')


def digest(*facts: Any) -> str:
    return hashlib.sha256(json.dumps([mine_mm.__version__, *facts], default=repr).encode()).hexdigest()[:12]


def digest_files(files: Iterable[Path]) -> str:
    """Of their contents, in order."""
    total = hashlib.sha256()
    for file in files:
        with file.open('rb') as stream:
            total.update(hashlib.file_digest(stream, 'sha256').digest())
    return total.hexdigest()[:12]


def digest_path(path: Path) -> str:
    """Of a file, or of the names and contents in a folder."""
    files = sorted(file for file in path.rglob('*') if file.is_file()) if path.is_dir() else [path]
    return digest([file.relative_to(path).as_posix() for file in files], digest_files(files))


def _digest_tensor(value: object) -> str | None:
    if isinstance(value, torch.Tensor):
        return hashlib.sha256(value.detach().contiguous().flatten().view(torch.uint8).numpy().data).hexdigest()
    return None


def digest_download(name: str) -> str:
    """Of the weights that training gets under a URL, or a name such as `hf://OWNER/NAME`. It shares their cache."""
    checkpoint = CheckpointLoader.load_checkpoint(name, 'cpu', logger='silent')
    return digest(json.dumps(checkpoint, default=_digest_tensor, skipkeys=True))


def digest_named_files(setting: Any, key: str = '') -> list[str]:
    """Of each file that a setting names at any depth, as `load_from`, `pretrained` and `init_cfg` do.

    A `checkpoint` at the top of a config is only a variable, so it is not downloaded.
    """
    if isinstance(setting, dict | list | tuple):
        parts = setting.items() if isinstance(setting, dict) else enumerate(setting)
        return [each for name, part in parts for each in digest_named_files(part, f'{key}.{name}')]
    if isinstance(setting, str) and '://' in setting:
        return [digest_download(setting)] if key.rpartition('.')[2] in WEIGHT_KEYS and key != '.checkpoint' else []
    is_file = isinstance(setting, str | Path) and os.path.isfile(os.path.expanduser(setting))
    return [digest_files([user_path(setting)])] if is_file else []
