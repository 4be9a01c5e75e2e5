import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from mine_mm.compat.checkpoints import read_checkpoint

STOCK_TOOLS = Path(find_spec('mmdet').origin).parent / '.mim/tools'
MINE_MM = Path(sys.executable).with_name('mine-mm')


@pytest.mark.parametrize('config', ['yolov8_n_cpu', 'lienet-joint_yolov8_n_cpu'])
def test_mmdets_own_scripts_train_and_test_a_resolved_config(run, data, tmp_path, config):
    run(MINE_MM, 'config', config, '--data', data, '--epochs', '2', '--image-size', '64', '--out', 'resolved.py')
    run(sys.executable, STOCK_TOOLS / 'train.py', 'resolved.py', '--work-dir', 'run')
    meta = read_checkpoint(tmp_path / 'run/last.pth')['meta']
    assert (meta['epoch'], tuple(meta['dataset_meta']['classes'])) == (2, ('helmet', '矿工'))
    assert 'mAP' in run(sys.executable, STOCK_TOOLS / 'test.py', 'resolved.py', 'run/last.pth', '--work-dir', 'test')
