"""`mine-mm label`."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

from mine_mm.errors import UserError
from mine_mm.paths import user_path

from . import options

MOST_FRAMES = 5000  # the picker holds the distance between each two


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('inputs', nargs='+', type=Path, metavar='INPUT', help='videos, images, or folders of them')
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help="a new folder, or an earlier run's")
    parser.add_argument(
        '--model',
        default='workers',
        help='a checkpoint, an exported folder, hf:OWNER/NAME, or a name (default: workers)',
    )
    parser.add_argument(
        '--format', choices=['yolo', 'voc', 'coco', 'labelme'], help='default: what DIR holds already, or else yolo'
    )
    parser.add_argument(
        '--count', type=options.positive, default=300, metavar='N', help='the most frames to add (default: 300)'
    )
    parser.add_argument(
        '--every', type=options.seconds, default=1, metavar='SECONDS', help='how often to look at a video (default: 1)'
    )
    parser.add_argument('--keep-repeats', action='store_true', help='label near-repeats too, up to --count frames')
    parser.add_argument('--classes', nargs='+', metavar='NAME', help="label only these of the model's classes")
    parser.add_argument('--score-thr', type=float, metavar='S', help="the cut for detections (default: the model's)")
    parser.add_argument(
        '--image-size', type=options.positive, metavar='N', help="the longer side of the network's input"
    )
    parser.add_argument('--device', help='such as cpu or cuda:1')


def run(args: argparse.Namespace) -> int:
    """The exit code is 1 if an input could not be read. The others are labelled all the same."""
    from mine_mm.data.listing import list_folder
    from mine_mm.data.output_folders import holding
    from mine_mm.labelling.folder import LabelFolder
    from mine_mm.labelling.footage import Pick, pick_frames, pictures_in, sketches_of
    from mine_mm.labelling.labeller import Labeller
    from mine_mm.labelling.picking import Picker

    from .bars import counting

    problems = []

    def tell(problem: Any) -> None:
        problems.append(problem)
        print(f'Error: {problem}', file=sys.stderr)

    if args.count > MOST_FRAMES:
        raise UserError(f'--count is over the limit of {MOST_FRAMES:,}. Run again with the same --out to add more.')
    out = user_path(args.out)
    if not (files := _files([user_path(path) for path in args.inputs], out, tell)):
        raise UserError('There is nothing to label. Name videos, images, or folders of them.')
    labeller = Labeller(
        args.model, **{key: getattr(args, key) for key in ('classes', 'score_thr', 'image_size', 'device')}
    )
    with holding(out), tempfile.TemporaryDirectory(prefix='.picks-', dir=out) as spool:
        folder = LabelFolder(out, args.format, labeller)
        with counting('Picking') as (_, tick):
            earlier = sketches_of(list_folder(out).images, tell)
            picker = Picker[Pick](args.count, earlier, keep_repeats=args.keep_repeats)
            pictures = pictures_in(files, args.every, labeller.model.description.fusion, tell)
            seen = pick_frames(pictures, picker, Path(spool), lambda: tick(None))
        picks = picker.items
        with counting('Labelling') as (_, tick):
            objects = folder.add(picks, lambda: tick(len(picks)))
    print(f'Looked at {seen:,} frame(s), and dropped {picker.repeats:,} as near-repeats.')
    print(f'Added {len(picks):,} frame(s) with {objects:,} model-labelled object(s) to {out}, as {folder.format}.')
    return 1 if problems else 0


def _files(named: list[Path], out: Path, tell: Any) -> list[Path]:
    """Each input file once, less what an earlier run wrote into an input folder."""
    from mine_mm.apis.inputs import expand

    for path in named:
        if not path.exists():
            raise UserError(f'{path}: no such file or folder. Name videos, images, or folders of them.')
        if path.resolve().is_relative_to(out.resolve()):
            raise UserError(f'{path} lies in {out}, where the results go. Name another folder with --out.')
    files = {file.resolve(): file.absolute() for file in expand(named, tell) if isinstance(file, Path)}
    return [file for real, file in files.items() if not real.is_relative_to(out.resolve())]
