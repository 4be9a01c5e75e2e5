"""`mine-mm predict` on a video, by an earlier checkout and by this one in turns, and how far their results agree.

The rate is taken from `predictions.jsonl` as it grows, after the first frames, and so leaves start-up out.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

WARM_UP_FRAMES = 30


def predict(checkout: Path, model: str, video: Path) -> tuple[float, float, list[list[dict]]]:
    """Frames a second, the whole process's seconds, and each frame's detections."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, '-m', 'mine_mm', 'predict', model, str(video), '--out', out]
        lines, start, reached = Path(out, 'predictions.jsonl'), time.perf_counter(), dict[int, float]()
        environment = os.environ | dict(PYTHONPATH=str(checkout))
        with subprocess.Popen(command, cwd=checkout, env=environment, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                time.sleep(0.05)
                reached.setdefault(lines.read_bytes().count(b'\n') if lines.exists() else 0, time.perf_counter())
        if process.returncode:
            raise SystemExit(f'It failed in {checkout}.')
        first, last = min(count for count in reached if count >= WARM_UP_FRAMES), max(reached)
        found = [json.loads(line)['detections'] for line in lines.read_bytes().splitlines()]
    return (last - first) / (reached[last] - reached[first]), time.perf_counter() - start, found


def agreement(theirs: list[list[dict]], ours: list[list[dict]]) -> str:
    alike = [(a, b) for a, b in zip(theirs, ours, strict=True) if [x['label'] for x in a] == [x['label'] for x in b]]
    shifts = [np.abs(np.subtract(x['box'], y['box'])).max() for a, b in alike for x, y in zip(a, b, strict=True)]
    return (
        f'{len(alike)} of {len(ours)} frames have the same labels, '
        f'and their {len(shifts)} boxes differ by {max(shifts, default=0):.2f} pixels at most'
    )


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('earlier', type=Path, help='a checkout that runs in this environment')
    parser.add_argument('model', help="a detector's absolute path, or a name for each checkout's own")
    parser.add_argument('video', type=Path)
    parser.add_argument('--rounds', type=int, default=3)
    args = parser.parse_args()
    checkouts = dict(earlier=args.earlier.absolute(), ours=Path(__file__).absolute().parents[2])
    turns = [
        {name: predict(checkout, args.model, args.video.absolute()) for name, checkout in checkouts.items()}
        for _ in range(args.rounds)
    ]
    for name in checkouts:
        rate, seconds = np.median([turn[name][:2] for turn in turns], axis=0)
        print(f'{name:8} {rate:6.1f} frames a second, {seconds:6.1f} s in all')
    ratios = [turn['ours'][0] / turn['earlier'][0] for turn in turns]
    print(f'{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})')
    print(agreement(turns[0]['earlier'][2], turns[0]['ours'][2]))
