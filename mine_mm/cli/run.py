"""`mine-mm run`."""

import argparse
from functools import partial

from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('script', metavar='SCRIPT', help="a file, one of mmdet's tools by name, or mmseg::NAME")
    parser.add_argument(
        'arguments', nargs=argparse.REMAINDER, metavar='ARGUMENT', help="the script's own, and --data PATH for a config"
    )


def run(args: argparse.Namespace) -> int:
    from mine_mm.compat.scripts import find_script, run_script

    script = find_script(args.script)
    parser = argparse.ArgumentParser(prog='mine-mm run', add_help=False, allow_abbrev=False)
    if names_data := any(word.partition('=')[0] == '--data' for word in args.arguments):
        options.add_source_options(parser)
    else:  # every flag is the script's, and a placeholder must follow these too
        parser.add_argument('--cfg-options', nargs='+', action='extend', default=[])
    ours, theirs = parser.parse_known_args(args.arguments)

    from mine_mm.config.script_configs import config_for_script

    run_script(script, theirs if names_data else args.arguments, partial(config_for_script, options.overrides(ours)))
    return 0
