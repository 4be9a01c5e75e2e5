import subprocess
import sys
from pathlib import Path

import mmdet
import pytest

from mine_mm.compat.checkpoints import read_checkpoint

STOCK_TOOLS = Path(mmdet.__file__).parent / '.mim/tools'


def run(*words):
    return subprocess.run([sys.executable, '-m', 'mine_mm.compat', *words], capture_output=True, text=True)


@pytest.mark.slow
def test_mmdets_own_scripts_train_and_test_a_resolved_config(mine_mm, scenes, tiny, tmp_path):
    config = tmp_path / 'resolved.py'
    assert mine_mm('config', 'lienet-joint_yolov8_n_cpu', '--data', scenes, *tiny, '--out', config) == 0
    trained = run(STOCK_TOOLS / 'train.py', config, '--work-dir', tmp_path)
    assert trained.returncode == 0, trained.stderr
    assert read_checkpoint(tmp_path / 'last.pth')['meta']['epoch'] == 2
    tested = run(STOCK_TOOLS / 'test.py', config, tmp_path / 'last.pth', '--work-dir', tmp_path / 'test')
    assert 'mAP' in tested.stdout, tested.stderr


def test_a_missing_script_is_one_line(tmp_path):
    result = run(tmp_path / 'none.py')
    assert result.returncode == 1 and result.stderr.startswith('Name a script') and result.stderr.count('\n') == 1
