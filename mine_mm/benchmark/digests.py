"""Names that change when what they name does, so that finished work is reused only while it holds."""

import hashlib
import json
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
            while block := stream.read(1 << 20):
                total.update(block)
    return total.hexdigest()[:12]


def digest_path(path: Path) -> str:
    """Of a file, or of the names and contents in a folder."""
    files = sorted(file for file in path.rglob('*') if file.is_file()) if path.is_dir() else [path]
    return digest([file.relative_to(path).as_posix() for file in files], digest_files(files))
