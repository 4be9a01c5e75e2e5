import sys
from pathlib import Path

import pytest

from mine_mm.compat.checkpoints import read_checkpoint

TRAIN = Path(__file__).parents[2] / 'tools/train.py'


@pytest.mark.parametrize('begun_on', ['classic', 'default'])
def test_a_run_begun_on_one_stack_is_resumed_on_the_other(run, data, tmp_path, default_python, begun_on):
    first, second = (sys.executable, default_python)[:: 1 if begun_on == 'classic' else -1]
    arguments = (TRAIN, 'yolov8_n_cpu', '--data', data, '--image-size', '64', '--epochs', '2', '--work-dir', 'run')
    arguments += (
        '--cfg-options',
        'default_hooks.each_epoch.type=CheckpointHook',
        'default_hooks.each_epoch.interval=1',
    )
    run(first, *arguments)
    (tmp_path / 'run/epoch_1.pth').replace(tmp_path / 'run/last.pth')
    before = read_checkpoint(tmp_path / 'run/last.pth')
    run(second, *arguments, '--resume')
    after = read_checkpoint(tmp_path / 'run/last.pth')

    assert [checkpoint['optimizer']['state'][0]['step'] for checkpoint in (before, after)] == [1, 2]
    earlier, later = (checkpoint['message_hub']['log_scalars']['train/loss'].data[0] for checkpoint in (before, after))
    assert later[:-1].tolist() == earlier.tolist()
