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

from .probes import PROBES

SHOWN = (
    *('mine-mm', 'torch', 'torchvision', 'numpy', 'mmengine', 'mmcv', 'mmcv-lite', 'mmdet', 'mmsegmentation'),
    *('mmagic', 'mmdeploy', 'onnxruntime', 'openvino'),
)
FULL_INSTALL = 'In a clone, run `pip install ".[lite]"`; beside a compiled mmcv, `pip install .`.'
FIXES = {  # the first pattern that a probe's error matches
    r'libGL|libglib|libgthread|libxcb|\bcv2\b': 'Run `pip install --force-reinstall --no-deps opencv-python-headless`.',
    r'NumPy 1\.x|Numpy is not available|multiarray|dtype size changed': 'Run `pip install "numpy<2"`.',
    r"named '(av|PIL|rich|yaml)'": 'Run `pip install av Pillow rich PyYAML`.',
    r'pkg_resources': 'Run `pip install "setuptools<80"`.',
    r'ftfy|\bregex\b': 'Run `pip install ftfy regex`.',
    r'diffusers|huggingface_hub|transformers': (
        'Run `pip install diffusers==0.24.0 transformers==4.36.2 "huggingface_hub<0.26"`.'
    ),
    r'mediapipe': 'Run `pip install mediapipe==0.10.9`.',
    r'albumentations': 'Run `pip install "albumentations<1.4"`.',
    r'torchvision::|torchvision\.ops': 'torch and torchvision are of different builds. Install both in one command.',
    r'mmcv[/\\.]_ext|undefined symbol': (
        'mmcv was compiled for another torch. Run `pip uninstall mmcv`, then `pip install mmcv-lite==2.1.0`.'
    ),
    r'mmcv|MMCV': 'Run `pip uninstall mmcv mmcv-lite`, then `pip install mmcv-lite==2.1.0`; or install compiled 2.1.0.',
    r'': FULL_INSTALL,
}


class Fault(NamedTuple):
    cause: str
    fix: str


def installed_versions() -> dict[str, str]:
    found = reversed(list(metadata.distributions()))  # the first on the path is the one that is imported
    return {_normalised(each.metadata['Name'] or ''): each.version for each in found}


def _normalised(name: str) -> str:
    return re.sub(r'[-_.]+', '-', name).lower()


def version_faults(versions: Mapping[str, str]) -> Iterator[Fault]:
    yield Fault('mmagic needs mediapipe 0.10.9, which this Python cannot install', 'Use Python 3.10 or 3.11.')
    if {'mmcv', 'mmcv-lite'} <= versions.keys():
        yield Fault('mmcv and mmcv-lite are installed over one another', 'Uninstall both, and install one again.')
    if 'mmdeploy-runtime' in versions and not versions.get('numpy', '1').startswith('1'):
        yield Fault("MMDeploy's SDK gives wrong results under NumPy 2", 'Run `pip install "numpy<2"`.')
    if not {'mine-mm', 'packaging'} <= versions.keys():
        return
    from packaging.requirements import Requirement

    wanted = [each for each in map(Requirement, metadata.requires('mine_mm') or ()) if not each.marker]
    if missing := [each.name for each in wanted if _normalised(each.name) not in versions]:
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


def fix_for(error: str) -> str:
    return next(fix for pattern, fix in FIXES.items() if re.search(pattern, error))


def repaired_faults() -> Iterator[str]:
    """As the files of `compat` describe them."""
    for file in sorted(Path(compat.__file__).parent.glob('*.py')):
        tree = ast.parse(file.read_bytes())
        if any(getattr(node, 'name', None) == 'repair' for node in tree.body):
            yield str(ast.get_docstring(tree)).replace('``', '`')
