"""Taking a folder to write to, so that no run mixes its files with another's."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mine_mm.errors import UserError


class FolderInUse(UserError):
    """Another run holds it."""


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder and lock it. SQLite's is the one lock in Python's library that works on every system."""
    folder.mkdir(parents=True, exist_ok=True)
    file, is_held = folder / '.lock', False
    try:
        with closing(sqlite3.connect(file, timeout=0)) as lock:
            lock.executescript('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE')
            is_held = True
            yield
    except sqlite3.DatabaseError as error:
        if 'locked' in str(error):
            raise FolderInUse(f'Another run is writing to {folder}. Wait for it, or name another folder.') from None
        raise UserError(f'{folder} cannot be written to. Check its permissions and the free space.') from error
    finally:
        if is_held:
            with suppress(OSError):
                file.unlink()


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
