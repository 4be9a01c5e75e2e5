"""Convert a YOLOv8 detector that Ultralytics saved into a checkpoint for our YOLOv8."""

import argparse
from pathlib import Path

from mine_mm.data.own_files import OwnFiles
from mine_mm.errors import UserError
from mine_mm.paths import user_path

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('weights', type=Path, help='a YOLOv8 detection model, such as yolov8n.pt or best.pt')
    parser.add_argument('--out', type=Path, required=True, metavar='FILE.pth', help='the checkpoint to write')


def run(args: argparse.Namespace) -> int:
    weights, out = user_path(args.weights), user_path(args.out).resolve()
    if out.is_dir():
        raise UserError(f'--out {out} is a folder. Name a file, such as {out / weights.stem}.pth.')
    if out.exists() and weights.exists() and out.samefile(weights):
        raise UserError(f'--out {out} is the input, which would be lost. Name another file.')
    options.check_paths(None, models=[weights])

    from mine_mm.checkpoints.format import write_checkpoint
    from mine_mm.checkpoints.ultralytics import convert

    with OwnFiles.single('convert', out, '--out').writing():
        checkpoint = convert(weights)
        out.parent.mkdir(parents=True, exist_ok=True)
        write_checkpoint(checkpoint, out)
    meta = checkpoint['meta']
    print(f'Wrote {out}: YOLOv8{meta["model_scale"]}, {len(meta["dataset_meta"]["classes"])} classes.')
    print('Ultralytics publishes its weights under AGPL-3.0. Converting them does not change their licence.')
    return 0
