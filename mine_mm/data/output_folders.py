"""Taking a folder to write to, so that no run mixes its files with another's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mine_mm.errors import UserError

LOCK_FILE = '.mine-mm-lock'


class FolderInUse(UserError):
    """Another run holds it."""


def _lock(descriptor: int) -> None:
    """Until the file is closed or the process dies. An edge computer's install has no library for this."""
    if sys.platform == 'win32':
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOCK_FILE).open('ab') as file:
        try:
            _lock(file.fileno())
        except BlockingIOError, PermissionError:
            raise FolderInUse(f'Another run is writing to {folder}. Wait for it, or name another folder.') from None
        try:
            yield
        finally:
            with suppress(OSError):
                (folder / LOCK_FILE).unlink()


@contextmanager
def new_folder(out: Path, source: Path) -> Iterator[None]:
    """Hold `out`, unless pictures, or labels drawn on them, could be lost or mixed up there."""
    if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
        raise UserError(f'{out} is inside {source}, which is never written to. Name another folder with --out.')
    is_new = not out.exists()
    try:
        with holding(out):
            if any(not entry.name.startswith('.') for entry in out.iterdir()):
                raise UserError(f'{out} is not empty. Name a new folder with --out, so that nothing is overwritten.')
            yield
    finally:
        if is_new:
            with suppress(OSError):
                out.rmdir()  # only if nothing was written
