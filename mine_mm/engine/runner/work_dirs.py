"""Choosing a run's folder so that no run overwrites another."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mine_mm.data.output_folders import FolderInUse, holding
from mine_mm.data.own_files import OwnFiles, numbered
from mine_mm.errors import UserError

RUN_FILES = ('config.py', 'curves.png', 'last_checkpoint')  # besides the checkpoints and the split


def run_files(folder: Path, names: Sequence[str] = RUN_FILES) -> OwnFiles:
    return OwnFiles('train', folder, names, '--work-dir')


def _has_checkpoints(folder: Path) -> bool:
    return any(folder.glob('*.pth'))


def keep_out_of_data(default: Path, data: Path, flag: str = '--work-dir') -> None:
    if default.resolve().is_relative_to(data.resolve()):
        raise UserError(f'The results would go to {default}, inside the data folder. Name another with {flag}.')


def latest_run(default: Path) -> Path:
    """The folder of the last run that took a name after `default` and left something to resume from."""
    runs = [folder for folder in itertools.takewhile(Path.is_dir, numbered(default)) if (folder / 'last.pth').is_file()]
    return max(runs, key=lambda folder: (folder / 'last.pth').stat().st_mtime, default=default)


@contextmanager
def claim_work_dir(folder: Path, *, may_renumber: bool, resuming: bool) -> Iterator[Path]:
    """Hold `folder` for a training or, if it is taken and `may_renumber`, the first free one of `folder_2` and on."""
    for candidate in numbered(folder) if may_renumber else [folder]:
        with ExitStack() as stack:
            try:
                stack.enter_context(holding(candidate))
            except FolderInUse:
                refusal = f'Another training is running in {folder}. Name another --work-dir.'
                continue
            if not resuming and may_renumber and run_files(candidate).foreign():
                continue
            if resuming or not _has_checkpoints(candidate):
                if not resuming:
                    run_files(candidate).check()
                yield candidate
                return
            refusal = f"{folder} holds an earlier run's checkpoints. Add --resume to go on, or name another --work-dir."
    raise UserError(refusal)
