"""`mine-mm export` and `tools/deploy.py`."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from mine_mm.doctor.fixes import ADD_MMDEPLOY
from mine_mm.errors import UserError
from mine_mm.paths import user_path

from . import options


def _shape(text: str) -> tuple[int, int]:
    width, _, height = text.lower().partition('x')
    return options.positive(width), options.positive(height)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'model', type=options.checkpoint, metavar='MODEL', help="a checkpoint, or a shipped model's name"
    )
    parser.add_argument(
        '--backend',
        choices=['onnxruntime', 'openvino'],
        default='onnxruntime',
        help='onnxruntime serves CUDA and TensorRT too: see `predict --device`',
    )
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='a new folder')
    shapes = parser.add_mutually_exclusive_group()
    shapes.add_argument('--dynamic', action='store_true', help='let the graph take any size')
    shapes.add_argument('--shape', type=_shape, metavar='WxH', help='fix the input, as 640x384 for a 16:9 camera')
    parser.add_argument('--sample', nargs='+', type=Path, default=[], metavar='IMAGE', help='check on these too')
    parser.add_argument('--int8', metavar='DATA', help='quantise, calibrating and scoring on this data')
    options.add_split_options(parser)
    parser.add_argument('--skip-bad', action='store_true', help='go on without files that have problems')
    options.add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    if (path := args.model).is_dir():
        raise UserError(f'{path} is a folder. Name a checkpoint, such as best.pth.')
    options.check_paths(args.config, data=[args.int8] if args.int8 else None, models=[path, args.enhancer])
    if not find_spec('mmdeploy'):
        raise UserError(f'Export needs MMDeploy, which has wheels for Linux and Windows on x86-64. {ADD_MMDEPLOY}')

    from mine_mm.apis.checkpoint_model import CheckpointModel
    from mine_mm.deploy.exporting import export

    model = CheckpointModel(path, config=args.config, enhancer=args.enhancer, image_size=args.image_size, device='cpu')
    lists = {f'{split}_list': str(file) for split, file in options.split_lists(args).items()}
    data = dict(root=args.int8, skip_bad=args.skip_bad, **lists) if args.int8 else None
    out = user_path(args.out).resolve()
    export(model, out, args.backend, dynamic=args.dynamic, shape=args.shape, int8=data, samples=args.sample)
    return 0
