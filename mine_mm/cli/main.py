"""The `mine-mm` command."""

import argparse
import importlib
import io
import re
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from mine_mm import __version__
from mine_mm.errors import UserError

COMMANDS = {
    'train': 'train a model from a config',
    'test': 'score a checkpoint',
    'predict': 'run a model on images, folders or videos',
    'export': 'export a checkpoint for an edge computer, through MMDeploy',
    'watch': 'watch live cameras and raise alarms',
    'benchmark': "make a paper's comparison table, or a robustness table, on your data",
    'config': "write a resolved config, for the toolboxes' own scripts",
    'run': "run a toolbox's own script, or yours, with the repairs in place and our configs readable",
    'check': 'show what a data folder holds and what is wrong with it',
    'frames': 'cut a video into frames for labelling',
    'label': 'pick varied frames from footage and write first labels, to be corrected in a labelling tool',
    'fuse': 'write fused frames from a video or a folder',
    'degrade': 'write a dark or dusty copy of a data set',
    'analyze': 'compare images by grey levels, entropy and texture',
    'cam': 'draw where a model finds its evidence for each class, with Grad-CAM',
    'convert': 'turn a YOLOv8 .pt file into a checkpoint',
    'doctor': 'show what is installed, what is wrong with it, and the fix',
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(re.sub(r'\S*(://|@).*', '(a URL)', message))  # it repeats arguments, and so passwords


def guarded(action: Callable[[], int]) -> int:
    """The action's exit code. A mistake, a missing package, a refusal by the system or Ctrl-C ends in one line."""
    try:
        return action()
    except KeyboardInterrupt:
        print('Interrupted.', file=sys.stderr)
        return 130
    except UserError as error:
        message = str(error)
    except ImportError as error:
        from mine_mm.doctor.fixes import fix_for

        message = f'The install is not whole: {error}. {fix_for(str(error))} `mine-mm doctor` checks the rest.'
    except MemoryError:
        message = 'There is not enough memory. Try a smaller input, --image-size or --batch-size.'
    except OSError as error:
        cause = ': '.join(map(str, filter(None, [error.filename2 or error.filename, error.strerror]))) or error
        message = f'{cause}. Check the path, its permissions and the free space.'
    print(f'Error: {message}', file=sys.stderr)
    return 1


def make_parser() -> Parser:
    parser = Parser(prog='mine-mm', description='Vision in underground mines, on OpenMMLab.')
    parser.add_argument('--version', action='version', version=__version__)
    commands = parser.add_subparsers(required=True, metavar='COMMAND')
    for name, summary in COMMANDS.items():
        module = importlib.import_module(f'mine_mm.cli.{name}')
        command = commands.add_parser(name, help=summary, description=f'{summary[0].upper()}{summary[1:]}.')
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors='backslashreplace')  # the locale's encoding may lack a name's characters
    args = make_parser().parse_args(arguments)
    return guarded(lambda: args.run(args))
