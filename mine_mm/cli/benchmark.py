"""`mine-mm benchmark`."""

import argparse
from pathlib import Path

from mine_mm.errors import UserError
from mine_mm.paths import user_path

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('suite', metavar='SUITE', help="a suite's file, or a packaged one's name, such as robustness")
    options.add_source_options(parser)
    parser.add_argument('--out', type=Path, default=Path('work_dirs', 'benchmark'), metavar='DIR')
    parser.add_argument(
        '--add',
        nargs='+',
        action='extend',
        default=[],
        metavar='[NAME=]SOURCE',
        help="add or replace a row: a config, a model, or another program's outputs",
    )
    parser.add_argument(
        '--config', metavar='CONFIG', help='for the added checkpoints, if they have modules of your own'
    )
    parser.add_argument('--rows', nargs='+', default=[], metavar='NAME', help='keep only these rows')
    parser.add_argument('--also', nargs='+', type=Path, default=[], metavar='PATH', help='score on all of these too')
    parser.add_argument('--pretrain-data', type=Path, metavar='PATH', help="for a suite's transfer learning")
    parser.add_argument('--seeds', type=options.positive, default=1, metavar='N', help='train each row N times')
    for flag in ('--epochs', '--batch-size', '--image-size'):
        parser.add_argument(flag, type=options.positive, metavar='N', help='for every training')
    parser.add_argument('--minutes', type=options.minutes, metavar='T', help='train every row for this long')
    parser.add_argument('--from-scratch', action='store_true', help='use no pretrained backbone')
    parser.add_argument('--sequences', action='store_true', help='the images are frames, for a fusing model')
    parser.add_argument('--save-inputs', action='store_true', help='write the scored pictures, for other programs')
    parser.add_argument('--retime', action='store_true', help='measure latency and memory again')


def run(args: argparse.Namespace) -> int:
    options.check_paths(args.config, data=[*(args.data or ()), *args.also])

    from mine_mm.benchmark.running import Benchmark
    from mine_mm.benchmark.suite import load_suite, row_of
    from mine_mm.config.data_source import DataSource

    added = {}
    for text in args.add:
        name, _, source = ('', '', text) if Path(text).exists() else text.partition('=')
        added[name or text] = row_of(source or text, args.config)
    suite = load_suite(args.suite, added, args.rows)
    settings = options.overrides(args)
    suite.minutes = settings.pop('train_cfg.minutes', suite.minutes)
    data = {key.removeprefix('data.'): settings.pop(key) for key in list(settings) if key.startswith('data.')}
    source = DataSource.from_setting(dict(sequences=args.sequences) | data)
    if len(source.parts) > 1:
        raise UserError('A benchmark trains on one folder. Give --data once, and further ones to score on with --also.')
    flags = {key: getattr(args, key) for key in ('also', 'pretrain_data', 'from_scratch', 'retime', 'save_inputs')}
    outcomes = Benchmark(
        suite, source, user_path(args.out).absolute(), settings, seeds=range(args.seeds), **flags
    ).run()
    return int(any(outcome.failure for outcome in outcomes))
