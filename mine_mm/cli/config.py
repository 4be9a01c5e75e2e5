"""`mine-mm config`."""

import argparse
from pathlib import Path

from mine_mm.errors import UserError

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser)
    options.add_schedule_options(parser)
    parser.add_argument('--out', type=Path, metavar='FILE.py', help='by default, CONFIG_resolved.py in this folder')


def run(args: argparse.Namespace) -> int:
    from mine_mm.engine.config_files import load_config
    from mine_mm.engine.resolve import resolve_for_training, write_config

    config = load_config(args.config, options.overrides(args))
    out = (args.out or Path(f'{Path(config.filename).stem}_resolved.py')).resolve()
    if out.suffix != '.py':
        raise UserError(f'--out takes a .py file, and {out} is not one.')
    if out.exists():
        raise UserError(f'{out} exists. Delete it, or name another file with --out.')
    out.parent.mkdir(parents=True, exist_ok=True)
    resolve_for_training(config, out.with_name(f'{out.stem}_splits'))
    write_config(config, out)
    print(f'Wrote {out}')
    return 0
