import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mine_mm.compat.mmcv_ext import is_compiled


@pytest.fixture(autouse=True)
def classic_stack():
    if not is_compiled():
        pytest.skip('needs compiled mmcv: run `make test-classic`')


@pytest.fixture
def default_python():
    python = Path(__file__).parents[2] / '.venv/bin/python'
    if not python.exists():
        pytest.skip('needs the default stack as well: run `make test-classic`')
    return python


@pytest.fixture
def run(tmp_path):
    """Run a program in this test's folder, and give what it printed."""

    def run(*command):
        environment = dict(os.environ, CUDA_VISIBLE_DEVICES='')
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
        return result.stdout

    return run


@pytest.fixture
def data(tmp_path):
    """A YOLO folder of red and green squares."""
    root, random = tmp_path / 'data', np.random.default_rng(0)
    for split in ('train', 'val', 'test'):
        for kind in ('images', 'labels'):
            (root / kind / split).mkdir(parents=True)
        for index in range(4):
            image = random.integers(0, 60, (64, 64, 3), np.uint8)
            image[16:48, 16:48, index % 2] = 255
            Image.fromarray(image).save(root / f'images/{split}/{split}{index}.png')
            (root / f'labels/{split}/{split}{index}.txt').write_text(f'{index % 2} 0.5 0.5 0.5 0.5\n')
    (root / 'classes.txt').write_text('helmet\n矿工\n', encoding='utf-8')
    return root
