"""Running a script that imports the toolboxes, such as their own `train.py`, behind the repairs."""

import runpy
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mine_mm import compat
from mine_mm.errors import UserError

TOOLBOXES = ('mmdet', 'mmseg', 'mmagic')


def packaged_scripts(toolbox: str) -> dict[str, Path]:
    spec: Any = find_spec(toolbox)
    tools = Path(spec.origin).parent / '.mim' / 'tools'
    return {path.stem: path for pattern in ('misc/*.py', 'analysis_tools/*.py', '*.py') for path in tools.glob(pattern)}


def find_script(name: str) -> Path:
    """A file, the name of one of mmdet's tools, or a name such as `mmseg::browse_dataset`."""
    if Path(name).is_file():
        return Path(name)
    toolbox, _, stem = name.removesuffix('.py').rpartition('::')
    scripts = packaged_scripts(toolbox := toolbox if toolbox in TOOLBOXES else 'mmdet')
    if name.removesuffix('.py') not in (stem, f'{toolbox}::{stem}') or stem not in scripts:
        raise UserError(
            f"{name} is neither a file nor one of {toolbox}'s tools, which are {', '.join(sorted(scripts))}. "
            'Name those of another toolbox as mmseg::NAME or mmagic::NAME.'
        )
    return scripts[stem]


def run_script(script: Path, arguments: Sequence[str], read_config: Callable[..., Any] | None = None) -> None:
    """`read_config` stands for `Config.fromfile` in the script, and finds the real one in its place when it runs."""
    compat.apply_mmdet()
    compat.apply_mmagic()
    from mmengine.config import Config
    from mmengine.utils.dl_utils import set_multi_processing

    from mine_mm.compat import loading_pipeline, log_reader, seg_drawing

    loading_pipeline.repair()
    seg_drawing.repair()
    set_multi_processing()  # fork, as a runner would: a fresh process would import the script without the repairs
    stock_read = Config.fromfile

    def fromfile(*args: Any, **kwargs: Any) -> Any:
        with patch.object(Config, 'fromfile', staticmethod(stock_read)):
            return (read_config or stock_read)(*args, **kwargs)

    with (
        patch.object(Config, 'fromfile', staticmethod(fromfile)),
        patch.object(sys, 'argv', [str(script), *arguments]),
        patch.object(sys, 'path', [str(script.resolve().parent), *sys.path]),
    ):
        if script == packaged_scripts('mmdet')['analyze_logs']:
            main = runpy.run_path(str(script))['main']
            main.__globals__['load_json_logs'] = log_reader.load_json_logs
            main()
        else:
            runpy.run_path(str(script), run_name='__main__')
