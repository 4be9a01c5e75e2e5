"""Taking a folder to write to, so that no run mixes its files with another's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from mine_mm.errors import UserError

LOCK_FILE = '.mine-mm-lock'


class FolderInUse(UserError):
    """Another run holds it."""


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out of it. The lock's file stays, so that all runs lock the same one."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / LOCK_FILE, thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise FolderInUse(f'Another run is writing to {folder}. Wait for it, or name another folder.') from None
    with held:
        yield


@contextmanager
def new_folder(out: Path, source: Path) -> Iterator[None]:
    """Hold `out`, unless pictures, or labels drawn on them, could be lost or mixed up there."""
    if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
        raise UserError(f'{out} is inside {source}, which is never written to. Name another folder with --out.')
    with holding(out):
        if any(not entry.name.startswith('.') for entry in out.iterdir()):
            raise UserError(f'{out} is not empty. Name a new folder with --out, so that nothing is overwritten.')
        yield
