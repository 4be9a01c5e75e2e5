"""`mine-mm degrade`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from mine_mm.paths import user_path

from . import options

KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    'dust': ('DustMist', {}),
    'low-dust': ('DustMist', dict(states='low')),
    'high-dust': ('DustMist', dict(states='high')),
    'mist': ('DustMist', dict(states='mist')),
    'grains': ('DustMist', dict(model='grains')),
    'dark': ('LowLight', dict(model='physical')),
    'dark-gamma': ('LowLight', dict(model='gamma')),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('data', type=Path, metavar='DATA', help='a folder of images, with any labels')
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='a new folder')
    parser.add_argument('--kind', choices=KINDS, default='dust', help='dust, the default, draws one of the next three')
    parser.add_argument('--seed', type=int, default=0, help='another seed gives another copy')
    parser.add_argument('--sequences', action='store_true', help='the images are frames, though there is no frames.csv')


def run(args: argparse.Namespace) -> int:
    options.check_paths(None, data=[args.data])

    from mine_mm.data.degraded_copy import write_degraded_copy
    from mine_mm.imaging import degradations

    from .bars import counting

    name, settings = KINDS[args.kind]
    degradation, out = getattr(degradations, name)(**settings), user_path(args.out)
    with counting('Degrading') as (progress, _):
        count, problems = write_degraded_copy(
            args.data, out, degradation, seed=args.seed, sequences=args.sequences, progress=progress
        )
    print(f'Wrote {count:,} degraded images, with their labels, to {out}')
    for problem in problems:
        print(f'Left out: {problem}', file=sys.stderr)
    return 1 if problems else 0
