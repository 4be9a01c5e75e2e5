"""Flags that several commands share."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mine_mm.errors import UserError

SPLITS = ('train', 'val', 'test')
SETTING_OF_FLAG = {
    'data': 'data.root',
    'classes': 'data.classes',
    'skip_bad': 'data.skip_bad',
    **{f'{split}_list': f'data.{split}_list' for split in SPLITS},
    'image_size': 'image_size',
    'epochs': 'train_cfg.max_epochs',
    'minutes': 'train_cfg.minutes',
    'batch_size': 'train_dataloader.batch_size',
    'seed': 'randomness.seed',
    'weights': 'load_from',
}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'{text!r} is not a whole number above 0')
    return int(text)


def _time(text: str, unit: str) -> float:
    if not 0 < (value := float(text)) < 1e6:
        raise argparse.ArgumentTypeError(f'{text!r} is not a time in {unit} above 0')
    return value


def seconds(text: str) -> float:
    return _time(text, 'seconds')


def minutes(text: str) -> float:
    return _time(text, 'minutes')


def checkpoint(text: str) -> Path:
    from mine_mm.runtime.named import model_path

    return model_path(text)


def _weights(text: str) -> str:
    from mine_mm.runtime.named import weights_setting

    return weights_setting(text)


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--classes', nargs='+', metavar='NAME', help='use only these classes, in this order; or name those of masks'
    )
    add_split_options(parser)


def add_split_options(parser: argparse.ArgumentParser) -> None:
    for split in SPLITS:
        parser.add_argument(f'--{split}-list', type=Path, metavar='FILE', help=f'a file that lists the {split} images')


def split_lists(args: argparse.Namespace) -> dict[str, Path]:
    return {split: file for split in SPLITS if (file := getattr(args, f'{split}_list'))}


def _add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--image-size', type=positive, metavar='N', help="the longer side of the network's input")
    parser.add_argument(
        '--enhancer', metavar='ENHANCER', help='put this checkpoint, or lime or the like, before the model'
    )


def add_device_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--device', help='such as cpu, cuda:1 or npu; for an export or a shipped model also tensorrt or openvino:GPU'
    )


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--config', metavar='CONFIG', help='for a checkpoint that carries none')
    _add_input_options(parser)


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('config', metavar='CONFIG', help='a config file, or the name of a packaged config')
    add_source_options(parser)
    _add_input_options(parser)


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--data', action='append', metavar='PATH', help='a folder of images and labels; repeat to join')
    add_data_options(parser)
    parser.add_argument('--skip-bad', action='store_true', default=None, help='go on without files that have problems')
    parser.add_argument(
        '--cfg-options',
        nargs='+',
        action='extend',
        default=[],
        metavar='KEY=VALUE',
        help='change settings, as in mmdet',
    )


def add_schedule_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--epochs', type=positive, metavar='N')
    parser.add_argument('--minutes', type=minutes, metavar='T', help='train for this long, with the schedule fitted')
    parser.add_argument('--batch-size', type=positive, metavar='N', help='images in a step, for each process')
    parser.add_argument('--seed', type=int, metavar='N')
    parser.add_argument('--weights', type=_weights, metavar='CHECKPOINT', help='fine-tune from these weights')


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--work-dir', type=Path, metavar='DIR', help='where the results go')
    parser.add_argument('--launcher', choices=['none', 'pytorch', 'slurm', 'mpi'], default='none')
    parser.add_argument('--local_rank', '--local-rank', type=int, default=0, help='set by the launcher')


def check_paths(
    config: str | None, *, data: Iterable[str | Path] | None = None, models: Iterable[str | Path | None] = ()
) -> None:
    """Stop at a mistyped name now, and not once the toolboxes have loaded. Models may be URLs, and None."""
    from mine_mm.data.listing import existing
    from mine_mm.runtime.named import is_classical, model_path

    if config and not os.path.isfile(config):
        from mine_mm.config.files import find_config

        find_config(config)
    for path in data or ():
        existing(Path(path))
    for model in filter(None, models):
        if not ('://' in str(model) or is_classical(model) or os.path.lexists(path := model_path(model))):
            raise UserError(f'The checkpoint {path} does not exist. Give the path of a .pth file that training wrote.')


def overrides(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that the flags change, under dotted keys."""
    from mmengine.config import DictAction

    from mine_mm.runtime.named import enhancer_overrides

    os.environ.setdefault('LOCAL_RANK', str(getattr(args, 'local_rank', 0)))
    if malformed := [option for option in args.cfg_options if '=' not in option]:
        raise UserError(f'--cfg-options takes KEY=VALUE, not {malformed[0]!r}. Put it after the other arguments.')
    parsed = argparse.Namespace(options={})
    try:
        DictAction([], 'options')(None, parsed, args.cfg_options)
    except AssertionError as error:
        raise UserError(f'--cfg-options: {error}.') from error
    flags = {setting: getattr(args, flag, None) for flag, setting in SETTING_OF_FLAG.items()}
    given = {key: str(value) if isinstance(value, Path) else value for key, value in flags.items() if value is not None}
    if len(given.get('data.root', ())) == 1:
        given['data.root'] = given['data.root'][0]
    return {**parsed.options, **given, **(enhancer_overrides(args.enhancer) if getattr(args, 'enhancer', None) else {})}
