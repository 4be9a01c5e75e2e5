"""`mine-mm train` and `tools/train.py`."""

import argparse

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser)
    options.add_schedule_options(parser)
    options.add_run_options(parser)
    parser.add_argument(
        '--resume', nargs='?', const='auto', metavar='CHECKPOINT', help='go on from the last checkpoint'
    )
    parser.add_argument('--amp', action='store_true', help='train in mixed precision')
    parser.add_argument('--auto-scale-lr', action='store_true', help='scale the learning rate with the batch size')


def run(args: argparse.Namespace) -> int:
    starts = [args.weights, args.enhancer] if not args.resume else [] if args.resume == 'auto' else [args.resume]
    options.check_paths(args.config, data=args.data, models=starts)
    overrides = options.overrides(args) | ({'auto_scale_lr.enable': True} if args.auto_scale_lr else {})

    from mine_mm.apis.training import train

    train(args.config, overrides, work_dir=args.work_dir, resume=args.resume, amp=args.amp, launcher=args.launcher)
    return 0
