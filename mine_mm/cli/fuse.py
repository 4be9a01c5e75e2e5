"""`mine-mm fuse`."""

import argparse
from pathlib import Path

from mine_mm.paths import user_path

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('input', type=Path, metavar='INPUT', help='a video, or a folder of frames or of such folders')
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='a new folder')
    parser.add_argument(
        '--method',
        default='sum',
        help="sum (the paper's, and the default), relative_motion, motion, frame_difference or background_subtraction",
    )
    parser.add_argument('--num-frames', type=int, default=5, choices=[5, 7], help='frames in a window')
    apart = parser.add_mutually_exclusive_group()
    apart.add_argument('--spacing', type=options.positive, default=1, metavar='N', help='take every Nth frame')
    apart.add_argument('--seconds', type=options.seconds, metavar='S', help='take frames this far apart')
    parser.add_argument('--fps', type=float, metavar='N', help='for --seconds: the rate of images without times')
    parser.add_argument('--signed', action='store_true', help='let the differences keep their sign')
    parser.add_argument(
        '--noise-floor', type=float, default=0, metavar='SIGMA', help="the sensor's noise, in grey levels"
    )


def run(args: argparse.Namespace) -> int:
    from mine_mm.data.video.frame_folders import fuse_into
    from mine_mm.imaging.fusion import Fusion

    from .bars import counting
    from .warning_lines import plain_warnings

    fusion = Fusion(args.method, args.num_frames, args.spacing, args.seconds, args.signed, args.noise_floor)
    with counting('Fusing') as (progress, tick), plain_warnings():
        tally = fuse_into(args.input, user_path(args.out), fusion, progress=progress, tick=tick, fps=args.fps)
    print(f'Wrote {tally.frames:,} fused frames to {args.out}')
    for region, (share, before, after) in tally.means().items():
        print(f'Entropy of the {region} region ({share:.1%} of pixels): {before:.2f} bits before, {after:.2f} after')
    return 0
