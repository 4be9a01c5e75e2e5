"""`mine-mm test` and `tools/test.py`."""

import argparse
from pathlib import Path

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser)
    parser.add_argument(
        'checkpoint', type=options.checkpoint, metavar='CHECKPOINT', help='a checkpoint or an exported folder'
    )
    options.add_run_options(parser)
    parser.add_argument('--out', type=Path, metavar='FILE.pkl', help='write every prediction to this pickle file')
    parser.add_argument('--show', action='store_true', help='show each result in a window')
    parser.add_argument('--show-dir', type=Path, metavar='DIR', help='draw every result into this folder')
    parser.add_argument('--wait-time', type=float, default=2, metavar='SECONDS', help='how long --show shows each')
    parser.add_argument('--tta', action='store_true', help='use test-time augmentation')


def run(args: argparse.Namespace) -> int:
    options.check_paths(args.config, data=args.data, models=[args.checkpoint, args.enhancer])

    from mine_mm.apis.testing import test

    test(
        args.config,
        args.checkpoint,
        options.overrides(args),
        work_dir=args.work_dir,
        out=args.out,
        tta=args.tta,
        show_dir=args.show_dir,
        wait_time=args.wait_time if args.show else None,
        launcher=args.launcher,
    )
    return 0
