import json
import os
import pickle
import shutil
import socket
import subprocess
import sys

import pytest
import torch

from mine_mm.checkpoints.format import open_checkpoint, stamp_of, write_checkpoint

CONFIG = 'lienet_yolov8-hfe_n_cpu'


def metrics_in(folder):
    return json.loads((folder / 'metrics.json').read_text(encoding='utf-8'))


@pytest.fixture
def score(mine_mm, stage_two, scenes, tmp_path):
    return lambda *flags: mine_mm(
        'test',
        CONFIG,
        stage_two / 'best.pth',
        *['--data', scenes] * ('--data' not in flags),
        '--work-dir',
        tmp_path / 'out',
        *flags,
    )


def test_it_uses_the_test_split_and_the_stored_threshold_and_size(score, stage_two, tmp_path, capsys):
    before = (stage_two / 'best.pth').read_bytes()
    assert score('--out', tmp_path / 'all.pkl', '--show-dir', tmp_path / 'shown') == 0
    said = capsys.readouterr().out
    assert 'test split: 5 images' in said and 'picked' not in said
    assert (stage_two / 'best.pth').read_bytes() == before
    stored = stamp_of(open_checkpoint(stage_two / 'best.pth'))['threshold']
    assert metrics_in(tmp_path / 'out')['metrics']['threshold'] == stored
    assert [row['img_shape'] for row in pickle.loads((tmp_path / 'all.pkl').read_bytes())] == [(64, 64)] * 5
    assert len(list((tmp_path / 'shown').glob('*.jpg'))) == 5
    left = {path.name for path in (tmp_path / 'out').iterdir()}
    assert {'table.md', 'pr_curves.png', 'confusion_matrix.png', 'worst_images.jpg', 'before_after.jpg'} <= left


def test_it_says_when_it_has_only_the_split_that_was_picked_on(score, scenes, tmp_path, capsys):
    data = shutil.copytree(scenes, tmp_path / 'data', ignore=shutil.ignore_patterns('test'))
    assert score('--data', data) == 0
    assert '3 of them are the validation images' in capsys.readouterr().out


def test_classes_in_another_order_are_matched_by_name(score, scenes, tmp_path):
    assert score() == 0
    expected = metrics_in(tmp_path / 'out')
    data = shutil.copytree(scenes, tmp_path / 'data')
    (data / 'classes.txt').write_text('lamp\nanchor bolt\nhelmet\nworker\nunused\n')
    for file in data.glob('labels/*/*.txt'):
        file.write_text(''.join(f'{3 - int(line[0])}{line[1:]}\n' for line in file.read_text().splitlines()))
    assert score('--data', data) == 0
    assert metrics_in(tmp_path / 'out') == expected


def test_the_recorded_config_needs_no_flags_and_tta_runs(mine_mm, stage_two, tmp_path):
    assert mine_mm('test', stage_two / 'config.py', stage_two / 'last.pth', '--work-dir', tmp_path, '--tta') == 0
    assert list(metrics_in(tmp_path)['classes']) == ['worker', 'helmet', 'anchor bolt', 'lamp']


def test_a_later_format_is_refused(mine_mm, stage_two, scenes, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        checkpoint = open_checkpoint(stage_two / 'best.pth')
        patch.setattr('mine_mm.checkpoints.format.FORMAT_VERSION', 99)
        del checkpoint['meta']['mine_mm']
        write_checkpoint(checkpoint, tmp_path / 'future.pth')
    assert mine_mm('test', CONFIG, tmp_path / 'future.pth', '--data', scenes) == 1
    assert 'format version 99' in capsys.readouterr().err


def test_a_detection_run_with_an_enhancer_does_not_import_mmagics_models(stage_one, scenes, tiny, tmp_path):
    program = (
        'import sys; from mine_mm.cli.main import main; code = main(sys.argv[1:]);'
        "print(code, [name for name in sys.modules if name.startswith(('mmagic.models', 'diffusers'))])"
    )
    words = ['train', CONFIG, '--data', scenes, '--enhancer', stage_one / 'last.pth', '--work-dir', tmp_path, *tiny]
    result = subprocess.run([sys.executable, '-c', program, *map(str, words)], capture_output=True, text=True)
    assert result.stdout.splitlines()[-1] == '0 []'


@pytest.mark.skipif(not shutil.which('bash'), reason='the launchers are bash scripts')
@pytest.mark.slow
def test_two_processes_train_and_score_an_odd_set_as_one_does(mine_mm, repository, stage_one, scenes, tiny, tmp_path):
    def launch(script, *words):
        with socket.create_server(('127.0.0.1', 0)) as server:
            port = server.getsockname()[1]
        environment = dict(
            os.environ, PYTHON=sys.executable, PORT=str(port), CUDA_VISIBLE_DEVICES='', OMP_NUM_THREADS='1'
        )
        subprocess.run(
            ['bash', repository / 'tools' / script, *map(str, words)], env=environment, check=True, timeout=600
        )

    run, two, one = (tmp_path / name for name in ('run', 'two', 'one'))
    launch('dist_train.sh', CONFIG, 2, '--data', scenes, '--work-dir', run, '--enhancer', stage_one / 'last.pth', *tiny)
    assert open_checkpoint(run / 'last.pth')['meta']['iter'] == 2  # each process takes half of the eight images

    # So short a training finds nothing true. Some of its own detections, as labels, give scores between 0 and 1.
    data = shutil.copytree(scenes, tmp_path / 'data')
    flags = ['--data', data, '--cfg-options', 'model.test_cfg.score_thr=0.0', 'test_dataloader.batch_size=1']
    assert mine_mm('test', CONFIG, run / 'last.pth', '--work-dir', one, '--out', tmp_path / 'all.pkl', *flags) == 0
    for number, row in enumerate(pickle.loads((tmp_path / 'all.pkl').read_bytes())):
        found = row['pred_instances']
        x1, y1, x2, y2 = (found['bboxes'][number] / torch.tensor([384, 288] * 2)).tolist()
        label = f'{int(found["labels"][number])} {(x1 + x2) / 2} {(y1 + y2) / 2} {x2 - x1} {y2 - y1}'
        (data / f'labels/test/test_{number:04d}.txt').write_text(label)
    launch('dist_test.sh', CONFIG, run / 'last.pth', 1, '--work-dir', one, *flags)
    launch('dist_test.sh', CONFIG, run / 'last.pth', 2, '--work-dir', two, *flags)
    assert 0 < metrics_in(one)['metrics']['mAP50'] < 1
    assert metrics_in(two) == metrics_in(one)


@pytest.mark.skipif(not shutil.which('bash'), reason='the launchers are bash scripts')
def test_the_slurm_script_hands_srun_its_arguments_whole(repository, tmp_path):
    (tmp_path / 'srun').write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / 'srun').chmod(0o755)
    environment = dict(os.environ, PATH=f'{tmp_path}{os.pathsep}{os.environ["PATH"]}', GPUS='16')
    command = ['bash', repository / 'tools/slurm_train.sh', 'gpu', 'job', 'a b.py', 'out', '--data', 'my $data']
    words = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.splitlines()
    assert '--ntasks=16' in words
    assert words[-7:] == ['a b.py', '--work-dir', 'out', '--launcher', 'slurm', '--data', 'my $data']
