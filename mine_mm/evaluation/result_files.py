"""The files that a test leaves."""

from pathlib import Path

from mine_mm.data.own_files import OwnFiles, numbered

DEGRADED = 'degraded'  # the folder, and the start of the metrics' names, for a degraded copy of the images
REPORT = (
    'metrics.json',
    'table.md',
    'contacts.jsonl',
    'pr_curves.png',
    'confusion_matrix.png',
    'worst_images.jpg',
    'before_after.jpg',
)
DRAWN = '[0-9]' * 6 + '_*.jpg'


def _report(folder: Path) -> OwnFiles:
    return OwnFiles('test', folder, [*REPORT, *(f'{DEGRADED}/{name}' for name in REPORT)], '--work-dir')


def free_folder(default: Path) -> Path:
    return next(folder for folder in numbered(default) if not _report(folder).foreign())


def result_files(folder: Path, out: Path | None, show_dir: Path | None) -> list[OwnFiles]:
    """The toolboxes' own hooks draw into `vis_data`."""
    return [
        _report(folder),
        *([OwnFiles.single('test', out, '--out')] if out else []),
        *(
            [OwnFiles('test', show_dir, [DRAWN, f'{DEGRADED}/{DRAWN}', 'vis_data/**'], '--show-dir')]
            if show_dir
            else []
        ),
    ]


def drop_degraded_report(folder: Path) -> None:
    """An earlier test's, which would pass for this one's."""
    for name in REPORT:
        (folder / DEGRADED / name).unlink(missing_ok=True)
