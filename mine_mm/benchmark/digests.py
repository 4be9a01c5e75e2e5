"""Names that change when what they name does, so that finished work is reused only while it holds."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mine_mm import __version__


def digest(*facts: Any) -> str:
    return hashlib.sha256(json.dumps([__version__, *facts], default=repr).encode()).hexdigest()[:12]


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


def digest_named_files(setting: Any) -> list[str]:
    """Of each file that a setting names at any depth, as `load_from`, `pretrained` and `init_cfg` do."""
    if isinstance(setting, dict | list | tuple):
        parts = setting.values() if isinstance(setting, dict) else setting
        return [each for part in parts for each in digest_named_files(part)]
    is_file = isinstance(setting, str | Path) and os.path.isfile(os.path.expanduser(setting))
    return [digest_files([Path(setting).expanduser()])] if is_file else []
