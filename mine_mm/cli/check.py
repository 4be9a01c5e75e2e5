"""`mine-mm check`: what a data folder holds and what is wrong with it."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mine_mm.cli.options import add_data_options, split_lists
from mine_mm.data.own_files import OwnFiles, free_file
from mine_mm.errors import UserError

if TYPE_CHECKING:
    from rich.console import Console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('data', type=Path, metavar='DATA', help='a data folder, a data.yaml or a COCO .json file')
    parser.add_argument(
        '--json', action='store_true', help='print one JSON document, and draw only if --sheet is given'
    )
    parser.add_argument(
        '--sheet', type=Path, metavar='FILE', help='where to draw samples (default: work_dirs/check/<folder>.jpg)'
    )
    parser.add_argument('--seed', type=int, default=0, help='seed of a validation split that has to be made')
    parser.add_argument('--sequences', action='store_true', help='check that the images are frames that can be fused')
    parser.add_argument('--masks', action='store_true', help='read the labels as a segmentor does, not as boxes')
    add_data_options(parser)


def run(args: argparse.Namespace) -> int:
    """Print the report. The exit code is 1 if it lists any problem."""
    from rich.console import Console

    from mine_mm.data.images import write_image
    from mine_mm.data.summary import read_any_data, sample_sheet, summarise
    from mine_mm.imaging.draw import can_draw

    from .bars import counting

    settings = {key: getattr(args, key) for key in ('classes', 'seed', 'sequences', 'masks')}
    with counting('Checking') as (progress, _):
        index = read_any_data(args.data, split_lists=split_lists(args), progress=progress, **settings)
        sheet_file = _sheet_file(args.sheet, index.root) if args.sheet or not args.json else None
        summary = summarise(index, progress)
    console = Console(markup=False, emoji=False, highlight=False)
    if args.json:
        print(json.dumps(summary, indent=2))
    else:
        _print_figures(console, index.root, summary)
        _print_findings(summary)
    if sheet_file and (sheet := sample_sheet(index)) is not None:
        with OwnFiles.single('check', sheet_file, '--sheet').writing():
            write_image(sheet_file, sheet)
        if not args.json:
            print(f'Samples are drawn in {sheet_file}')
    if not args.json and not can_draw(''.join(index.classes)):
        print('Pictures will show some names as squares. Install a font that has them, such as Noto Sans CJK.')
    return 1 if summary['problems'] else 0


def _sheet_file(asked: Path | None, root: Path) -> Path:
    file = asked or free_file('check', Path('work_dirs', 'check', f'{root.name}.jpg'))
    if not file.resolve().is_relative_to(root.resolve()):
        return file
    if asked:
        raise UserError(f'{asked} is inside the data folder, which is never written to. Give --sheet another place.')
    return Path(tempfile.mkdtemp(prefix='mine-mm-check-'), file.name)


def _print_figures(console: Console, root: Path, summary: dict[str, Any]) -> None:
    from rich.table import Table

    from mine_mm.data.summary import DARK_LEVEL

    print(f'{root}: format {summary["format"]}')
    splits = summary['splits'].values()
    counts = Table('', *summary['splits'])
    for key in ('images', 'usable_images', 'images_without_boxes'):
        if all(key in split for split in splits):
            counts.add_row(key.replace('_', ' '), *(f'{split[key]:,}' for split in splits))
    counts.add_section()
    for name in summary['classes']:
        counts.add_row(
            name, *(f'{s["shares"][name]:.1%}' if 'shares' in s else f'{s["boxes"][name]:,}' for s in splits)
        )
    sizes = Table('box sizes', 'median, pixels', 'under 32x32', 'between', '96x96 or more')
    for name, size in summary['box_sizes'].items():
        median = f'{size["median_width"]:.0f}x{size["median_height"]:.0f}'
        sizes.add_row(name, median, *(f'{size[key]:,}' for key in ('small', 'medium', 'large')))
    for table in (counts, sizes):
        for column in table.columns[1:]:
            column.justify = 'right'
        if table.row_count:
            console.print(table)
    if frames := summary['frames']:
        print(
            f'{frames["sequences"]:,} sequence(s). Of the frames without a label file, {frames["negatives"]:,} are '
            f'negatives and {frames["context"]:,} are only context.'
        )
    if light := summary['brightness']:
        print(
            f'Mean grey level (0 to 255) of {light["images_measured"]} images: median {light["median"]:.0f}, from '
            f'{light["darkest"]:.0f} to {light["brightest"]:.0f}; {light["dark_images"]} are under {DARK_LEVEL}.'
        )


def _print_findings(summary: dict[str, Any]) -> None:
    from mine_mm.data.records import MOST_PROBLEMS_SHOWN, Problem

    for note in summary['notes']:
        print(f'Note: {note}')
    problems = summary['problems']
    print(f'Problems: {len(problems):,}' if problems else 'No problems.')
    for problem in problems[:MOST_PROBLEMS_SHOWN]:
        print(f'  {Problem(problem["file"], problem["line"], problem["message"])}')
    if len(problems) > MOST_PROBLEMS_SHOWN:
        print(f'  ... and {len(problems) - MOST_PROBLEMS_SHOWN:,} more, which --json lists.')
    if any(problem['stops_training'] for problem in problems):
        print('Training stops at these until they are mended; with --skip-bad it goes on without those files.')
