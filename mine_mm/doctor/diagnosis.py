"""From versions and probes to faults, each with its fix."""

import ast
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from mine_mm import compat

from .fixes import FULL_INSTALL
from .probes import PROBES

SHOWN = (
    *('mine-mm', 'torch', 'torchvision', 'numpy', 'mmengine', 'mmcv', 'mmcv-lite', 'mmdet', 'mmsegmentation'),
    *('mmagic', 'mmdeploy', 'onnxruntime', 'openvino'),
)


class Fault(NamedTuple):
    cause: str
    fix: str


def installed_versions() -> dict[str, str]:
    found = reversed(list(metadata.distributions()))  # the first on the path is the one that is imported
    return {_normalised(each.metadata['Name'] or ''): each.version for each in found}


def _normalised(name: str) -> str:
    return re.sub(r'[-_.]+', '-', name).lower()


def version_faults(versions: Mapping[str, str]) -> Iterator[Fault]:
    if {'mmcv', 'mmcv-lite'} <= versions.keys():
        yield Fault('mmcv and mmcv-lite are installed over one another', 'Uninstall both, and install one again.')
    if not {'mine-mm', 'packaging'} <= versions.keys():
        return
    from packaging.requirements import Requirement

    wanted = [each for each in map(Requirement, metadata.requires('mine_mm') or ()) if not each.marker]
    needed = [each.name for each in wanted if 'opencv' not in each.name]  # any of its wheels that imports will do
    if missing := [name for name in needed if _normalised(name) not in versions]:
        yield Fault(f'Not installed: {", ".join(missing)}', FULL_INSTALL)
    for each in wanted:
        if (version := versions.get(_normalised(each.name))) and not each.specifier.contains(version, prereleases=True):
            yield Fault(f'{each.name} is {version}', f'Run `pip install "{each}"`.')


def run_probes() -> Iterator[tuple[str, bool, str]]:
    """Each probe's name, whether it passed, and what it found. After a crash the rest get a new process."""
    left = list(PROBES)
    while left:
        command = [sys.executable, '-m', 'mine_mm.doctor.probes', *left]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            for line in process.stdout or ():
                works, text = json.loads(line)
                yield left.pop(0), works, text
        if left:
            yield left.pop(0), False, f'It crashed Python, with the exit code {process.returncode}'


def repaired_faults() -> Iterator[str]:
    """As the files of `compat` describe them."""
    for file in sorted(Path(compat.__file__).parent.glob('*.py')):
        tree = ast.parse(file.read_bytes())
        if any(getattr(node, 'name', None) == 'repair' for node in tree.body):
            yield str(ast.get_docstring(tree)).replace('``', '`')
