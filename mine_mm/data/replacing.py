"""Writing a file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mine_mm.errors import UserError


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
