"""Replacing a file only if the same command wrote it, and nothing has changed it since."""

import glob
import hashlib
import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mine_mm.errors import UserError

RECORD_FILE = '.mine-mm-written'


def numbered(path: Path, suffix: str = '') -> Iterator[Path]:
    """`path`, then the same with `_2` and on ahead of `suffix`."""
    yield path
    yield from (path.with_name(f'{path.name.removesuffix(suffix)}_{number}{suffix}') for number in itertools.count(2))


@dataclass(frozen=True)
class OwnFiles:
    """What `writer` puts in `folder`, as glob patterns. `flag` is the one that names another place.

    The folder's record has a hash for each file written, of its writer, name and contents. So it holds in a copy.
    """

    writer: str
    folder: Path
    patterns: Sequence[str]
    flag: str

    @classmethod
    def single(cls, writer: str, file: Path, flag: str) -> OwnFiles:
        return cls(writer, file.parent, [glob.escape(file.name)], flag)

    def _marks(self) -> dict[Path, bytes]:
        folder, marks = self.folder.resolve(), {}  # `new/..` leads somewhere only once `new` is made
        for file in (file for pattern in self.patterns for file in folder.glob(pattern)):
            if file.is_file() and not file.is_symlink():
                start = hashlib.sha256(os.fsencode(f'{self.writer}/{file.relative_to(folder).as_posix()}/'))
                with file.open('rb') as stream:
                    marks[file] = hashlib.file_digest(stream, start.copy).hexdigest().encode()
            elif not file.is_dir():
                marks[file] = b''
        return marks

    def _recorded(self) -> set[bytes]:
        record = self.folder.resolve() / RECORD_FILE
        return set(record.read_bytes().split()) if record.is_file() else set()

    def foreign(self) -> list[Path]:
        """The files in the way."""
        recorded = self._recorded()
        return [file for file, mark in self._marks().items() if mark not in recorded]

    def check(self) -> None:
        if foreign := self.foreign():
            others = f' and {len(foreign) - 1:,} more' if foreign[1:] else ''
            raise UserError(
                f'{foreign[0]}{others} would be lost: this command did not write that, or it was changed since. '
                f'Move it away, or name another place with {self.flag}.'
            )

    def record(self) -> None:
        """Take the files that are there for the writer's."""
        if marks := set(self._marks().values()) - self._recorded() - {b''}:
            with (self.folder.resolve() / RECORD_FILE).open('ab') as record:
                record.write(b'\n' + b'\n'.join(sorted(marks)))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Refuse if a file is in the way. Else record what the block writes, however it ends."""
        self.check()
        try:
            yield
        finally:
            self.record()


def free_file(writer: str, default: Path) -> Path:
    """`default`, or else the first with a number, at which no file is in the way."""
    return next(file for file in numbered(default, default.suffix) if not OwnFiles.single(writer, file, '').foreign())
