"""What Windows lacks: fork, and UTF-8 as the locale's encoding."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from mine_mm.data.images import write_image

SCRIPT = """
import json, multiprocessing, os, sys
from mine_mm.cli.main import main
if __name__ == '__main__':
    multiprocessing.set_start_method('spawn')
    os.fork = os.symlink = None
    for words in json.loads(sys.argv[1]):
        assert main(words) == 0, words
"""


@pytest.mark.slow
def test_chinese_classes_from_training_to_an_export_with_spawned_loaders_in_an_ascii_locale(
    scenes, faces, tiny, photo, tmp_path
):
    shutil.copytree(scenes, tmp_path / 'data')
    (tmp_path / 'data/classes.txt').write_text('工人\n安全帽\n灯\n螺栓\n', encoding='utf-8')
    write_image(tmp_path / 'a.jpg', photo)
    (tmp_path / 'script.py').write_text(SCRIPT)
    spawned = '--cfg-options env_cfg.mp_cfg.mp_start_method=spawn train_dataloader.num_workers=1'
    flags = f'{" ".join(map(str, tiny))} --epochs 1 {spawned} val_dataloader.num_workers=0'
    commands = [
        'check data',
        f'train yolov8-swift_t_cpu --data data --work-dir run {flags}',
        f'train deeplabv3plus_r18_dust_cpu --data {faces} {flags} model.pretrained=None crop_size=48',
        f'train lienet_cpu --data data {flags}',
        'test run/config.py run/last.pth --cfg-options test_dataloader.num_workers=0',
        'export run/last.pth --out exported',
        'predict exported a.jpg --out out --score-thr 0 --save-labels voc',
    ]
    environment = os.environ | dict(LC_ALL='C', PYTHONUTF8='0', PYTHONCOERCECLOCALE='0')
    words = [sys.executable, 'script.py', json.dumps([command.split() for command in commands])]
    result = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True, errors='replace')
    assert result.returncode == 0 and 'Traceback' not in result.stderr, result.stderr[-3000:]
    (line,) = (tmp_path / 'out/predictions.jsonl').read_text(encoding='utf-8').splitlines()
    assert json.loads(line)['detections'][0]['label'] in ('工人', '安全帽', '灯', '螺栓')
    assert '安全帽' in (tmp_path / 'work_dirs/test/run_last/table.md').read_text(encoding='utf-8')
