"""`mine-mm config`."""

import argparse
from pathlib import Path

from mine_mm.errors import UserError

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_config_options(parser)
    options.add_schedule_options(parser)
    parser.add_argument(
        '--out', type=Path, metavar='FILE.py', help='by default it is printed, or with data CONFIG_resolved.py'
    )


def run(args: argparse.Namespace) -> int:
    from mine_mm.config.loading import load_config
    from mine_mm.config.toolboxes import names_data

    options.check_paths(args.config, data=args.data)
    config = load_config(args.config, options.overrides(args), with_imports=False)
    if not (has_data := (config.get('data') or {}).get('root')):
        config.update(dict(runner_type='UnresolvedConfig') if names_data(config, ['train']) else {})
    if not (has_data or args.out):
        print(config.pretty_text, end='')
        return 0
    out = (args.out or Path(f'{Path(args.config).name.removesuffix(".py")}_resolved.py')).resolve()
    if out.suffix != '.py':
        raise UserError(f'--out takes a .py file, and {out} is not one.')
    if out.exists():
        raise UserError(f'{out} exists. Delete it, or name another file with --out.')

    from mine_mm.config.components import imports_own_code, resolve_components
    from mine_mm.config.files import find_config, read_config, write_config
    from mine_mm.config.resolve import finds_data, resolve_for_training

    if imports_own_code(config):
        read_config(find_config(args.config))  # which names an import that fails
    out.parent.mkdir(parents=True, exist_ok=True)
    if finds_data(config):
        resolve_for_training(config, out.with_name(f'{out.stem}_splits'), with_imports=False)
    elif not names_data(config, ['train']):
        resolve_components(config, with_imports=False)
    write_config(config, out)
    print(f'Wrote {out}')
    return 0
