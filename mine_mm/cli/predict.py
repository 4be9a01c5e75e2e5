"""`mine-mm predict`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from mine_mm.errors import UserError
from mine_mm.paths import user_path

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('model', metavar='MODEL', help='a checkpoint, an exported folder, or a name such as workers')
    parser.add_argument('inputs', nargs='+', type=Path, metavar='INPUT', help='images, videos, or folders of them')
    parser.add_argument('--out', type=Path, default=Path('work_dirs', 'predict'), metavar='DIR')
    parser.add_argument('--score-thr', type=float, metavar='S', help='the cut for detections (default: from training)')
    parser.add_argument('--save-labels', choices=['voc', 'yolo'], help='also write a data set, for a person to correct')
    parser.add_argument('--track', action='store_true', help='give each detection an id that it keeps between frames')
    parser.add_argument('--fused', action='store_true', help='for a fusing model: the inputs are fused already')
    parser.add_argument(
        '--fps', type=float, metavar='N', help='for fusing or tracking: the rate of images without times'
    )
    options.add_device_option(parser)
    parser.add_argument('--exact', action='store_true', help='compute as a test does, which is slower')
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from mine_mm.apis import Inferencer
    from mine_mm.apis.inputs import expand, is_video
    from mine_mm.apis.outputs import OutputFolder, check_apart
    from mine_mm.data.output_folders import holding
    from mine_mm.data.threads import one_ahead

    from .bars import counting
    from .warning_lines import plain_warnings

    problems = []

    def tell(problem: Any) -> None:
        problems.append(problem)
        print(f'Error: {problem}', file=sys.stderr)

    out, named = user_path(args.out), [user_path(path) for path in args.inputs]
    check_apart(out, named)
    found: dict[Any, None] = dict.fromkeys(expand(named, tell))
    if not found:
        return 1
    options.check_paths(None, models=[args.enhancer])
    keys = 'score_thr', 'image_size', 'fused', 'fps', 'track', 'config', 'enhancer', 'device', 'exact'
    settings = {key: getattr(args, key) for key in keys}
    inferencer = Inferencer(args.model, **settings)
    if args.save_labels and inferencer.description.task != 'detection':
        raise UserError(f'--save-labels writes boxes, and {args.model} is not a detector. Leave it out.')
    print(f'{args.model} runs on {inferencer.device}.')

    with holding(out), counting('Predicting') as (_, tick), plain_warnings():
        folder = OutputFolder(out, args.save_labels)
        files = folder.inputs_among(found, named)
        total = None if any(map(is_video, files)) else len(files)
        results = one_ahead(inferencer.stream(files, on_problem=tell))
        count = folder.write(results, lambda: tick(total))
    print(f'Wrote {count:,} result(s) to {out}' + (f'. {len(problems):,} input(s) failed.' if problems else ''))
    return 1 if problems else 0
