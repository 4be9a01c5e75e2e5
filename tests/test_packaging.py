import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path):
    """A copy of what a clone holds."""
    for name in ('mine_mm', 'configs', 'tools'):
        shutil.copytree(ROOT / name, tmp_path / 'clone' / name, ignore=shutil.ignore_patterns('__pycache__'))
    names = 'setup.py', 'pyproject.toml', 'Makefile', 'README.md', 'model-index.yml', '.python-version'
    for name in names:
        shutil.copy(ROOT / name, tmp_path / 'clone')
    return tmp_path / 'clone'


def output_of(*command, **kwargs):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding='utf-8', **kwargs).stdout


def test_a_wheel_carries_its_configs_and_leaves_mmcv_alone(checkout, tmp_path):
    build = 'import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])'
    output_of(sys.executable, '-c', build, tmp_path, cwd=checkout)
    site = tmp_path / 'site'
    with zipfile.ZipFile(next(tmp_path.glob('*.whl'))) as wheel:
        wheel.extractall(site)

    ask = 'import mine_mm.compat; print(mine_mm.compat.config_root(), end="")'
    configs = Path(output_of(sys.executable, '-c', ask, cwd=site))
    assert configs == site.resolve() / 'mine_mm/.mim/configs'
    assert {path.relative_to(configs) for path in configs.rglob('*.py')} == {
        path.relative_to(checkout / 'configs') for path in (checkout / 'configs').rglob('*.py')
    }
    assert (site / 'mine_mm/.mim/tools/train.py').is_file() and not (site / 'mine_mm/.mim/tools/speed').exists()
    metafiles = yaml.safe_load((configs.parent / 'model-index.yml').read_bytes())['Import']
    documents = [yaml.safe_load((configs.parent / name).read_bytes()) for name in metafiles]
    assert all((configs.parent / each['Collections'][0]['README']).is_file() for each in documents)
    listed = [(model['Name'], configs.parent / model['Config']) for each in documents for model in each['Models']]
    helpers = '_base_', 'benchmarks', 'demo', 'deploy'
    assert sorted(listed) == sorted((f.stem, f) for f in configs.glob('*/*.py') if f.parent.name not in helpers)
    assert len(list((site / 'mine_mm').rglob('*.py'))) == len(
        [path for name in ('mine_mm', 'configs', 'tools') for path in (checkout / name).rglob('*.py')]
    ) - len(list(checkout.glob('tools/speed/*.py')))

    distribution = PathDistribution(next(site.glob('*.dist-info')))
    assert [line for line in distribution.requires if 'mmcv' in line] == ['mmcv-lite==2.2.0; extra == "lite"']
    assert [(entry.name, entry.value) for entry in distribution.entry_points] == [('mine-mm', 'mine_mm.cli.main:main')]


RECORDING_UV = """#!/bin/sh
echo "$*" >> calls
mkdir -p .venv/bin && ln -sf /bin/true .venv/bin/python
case "$*" in *--torch-backend*) echo 'error: no answer' >&2; exit "$INDEX_CODE";; esac
"""


@pytest.mark.parametrize('index_answers', [True, False])
def test_make_install_prefers_pytorchs_index_and_replaces_another_pythons_environment(checkout, index_answers):
    (checkout / '.venv').mkdir()
    (checkout / '.venv/.installed').touch()
    (uv := checkout / '.venv-uv/bin/uv').parent.mkdir(parents=True)
    uv.write_text(RECORDING_UV)
    uv.chmod(0o755)
    environment = dict(PATH=os.environ['PATH'], INDEX_CODE='0' if index_answers else '2')
    said = output_of('make', 'install', cwd=checkout, env=environment, stderr=subprocess.STDOUT)
    assert ('did not serve' in said) != index_answers and 'error' not in said
    output_of('make', 'install', cwd=checkout, env=environment)  # has nothing left to do
    fresh, torch, rest = (checkout / 'calls').read_text().splitlines()
    assert '--clear' in fresh and '--torch-backend auto torch' in torch and '.[lite]' in rest


ODD_PATH = '井下 "photos" it\'s $HOME $(shell touch marker) `touch marker`; #1 100% *'


@pytest.mark.parametrize(
    ('variables', 'expected'),
    [
        ([], []),
        (['EPOCHS=3'], ['--epochs', '3']),
        ([f'DATA={ODD_PATH}', 'EPOCHS=3'], ['--data', ODD_PATH, '--epochs', '3']),
    ],
)
def test_make_demo_passes_its_variables_as_text(checkout, variables, expected):
    (checkout / '.venv/bin').mkdir(parents=True)
    (checkout / '.venv/bin/python').symlink_to(sys.executable)
    (checkout / '.venv-uv/bin').mkdir(parents=True)
    for name in ('.venv-uv/bin/uv', '.venv/.python-version', '.venv/.installed'):
        (checkout / name).touch()
    (checkout / 'tools/demo.py').write_text('import sys; print(ascii(sys.argv[1:]), end="")')
    environment = dict(PATH=os.environ['PATH'], PYTHONUTF8='1')
    assert output_of('make', 'demo', *variables, cwd=checkout, env=environment) == ascii(expected)
    assert not (checkout / 'marker').exists()
