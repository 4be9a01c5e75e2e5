"""`mine-mm frames`."""

import argparse
from pathlib import Path

from mine_mm.paths import user_path

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('video', type=Path, metavar='VIDEO')
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='a new folder')
    parser.add_argument(
        '--every', type=options.seconds, metavar='SECONDS', help='the time between frames (default: keep every frame)'
    )
    parser.add_argument(
        '--format', choices=['png', 'jpg'], default='png', help='jpg is smaller, and fusion shows its noise'
    )


def run(args: argparse.Namespace) -> int:
    from mine_mm.data.video.frame_folders import cut_video

    from .bars import counting
    from .warning_lines import plain_warnings

    with counting('Cutting') as (_, tick), plain_warnings():
        count = cut_video(args.video, user_path(args.out), every=args.every, suffix=f'.{args.format}', tick=tick)
    print(f'Wrote {count:,} frames and their times to {args.out}')
    return 0
