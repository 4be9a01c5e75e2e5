"""`mine-mm analyze`."""

import argparse
import json
from pathlib import Path

from mine_mm.data.own_files import OwnFiles, free_file
from mine_mm.errors import UserError
from mine_mm.paths import user_path

MOST_IMAGES = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('images', nargs='+', type=Path, metavar='IMAGE', help='images, or folders of them')
    parser.add_argument('--out', type=Path, metavar='FILE.png', help='the figure (default: work_dirs/analysis.png)')
    parser.add_argument('--json', action='store_true', help='print the figures as one JSON document')


def run(args: argparse.Namespace) -> int:
    from mine_mm.data.images import read_image
    from mine_mm.data.listing import existing, list_folder
    from mine_mm.data.records import printable
    from mine_mm.imaging.analysis import analyse, compare

    paths = [existing(path) for path in args.images]
    files = [file for path in paths for file in (list_folder(path).images if path.is_dir() else [path])]
    out = user_path(args.out or free_file('analyze', Path('work_dirs', 'analysis.png'))).resolve()
    if not 0 < len(files) <= MOST_IMAGES:
        named = ', '.join(map(printable, paths[:3]))
        raise UserError(
            f'{named}: there are {len(files):,} images, and 1 to {MOST_IMAGES} fit side by side. Name some.'
        )
    if out.suffix.lower() not in ('.png', '.jpg', '.pdf', '.svg'):
        raise UserError(f'--out takes a .png, .jpg, .pdf or .svg file, and {out} is not one.')
    if out.exists() and any(map(out.samefile, files)):
        raise UserError(f'{out} is one of the images, and would be lost. Name another file with --out.')

    analyses = [analyse(read_image(file)) for file in files]
    is_ambiguous = len({file.name for file in files}) < len(files)
    titles = [printable(f'{file.parent.name}/{file.name}' if is_ambiguous else file.name) for file in files]
    out.parent.mkdir(parents=True, exist_ok=True)
    with OwnFiles.single('analyze', out, '--out').writing():
        compare(analyses, titles).savefig(out, dpi=110)
    if args.json:
        print(json.dumps([dict(source=str(f), **a.figures) for f, a in zip(files, analyses, strict=True)], indent=2))
        return 0
    line = '{entropy:.2f} bits, mean grey {mean:.0f}, {highlights:.1%} highlights, texture {texture:.2f}'
    for file, analysis in zip(files, analyses, strict=True):
        print(f'{printable(file)}: {line.format(**analysis.figures)}')
    print(f'The histograms and texture maps are in {out}')
    return 0
