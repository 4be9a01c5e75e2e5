"""A user's mistake ends in one message with the cause, and a non-zero exit."""

import shutil
import subprocess
import sys

import pytest

MISTAKES = [
    ('train yolov8_n_cp --data {data}', 'Did you mean yolov8_n_cpu'),
    ('train {tmp}/absent.py --data {data}', 'absent.py is neither a config file'),
    ('train {tmp}/broken.py --data {data}', 'SyntaxError'),
    ('train yolov8_n_cpu', '--data PATH'),
    ('train yolov8_n_cpu --data {tmp}/absent', 'absent'),
    ('train yolov8_n_cpu --data {tmp}/empty', 'empty'),
    ('train lienet_cpu --data {tmp}/empty', 'empty'),
    ('train yolov8_n_cpu --data {tmp}', 'inside the data folder'),
    ('train lienet_cpu --data {data} --classes lamp', 'no classes'),
    ('train lienet_yolov8_n_cpu --data {data}', 'frozen but has no weights'),
    ('train lienet_yolov8_n_cpu --data {data} --enhancer {tmp}/absent.pth', 'absent.pth'),
    (
        'train lienet_yolov8_n_cpu --data {data} --enhancer {one}/last.pth --cfg-options model.enhancer.channels=8',
        'another shape',
    ),
    ('train yolov8_n_cpu --data {data} --weights {one}/last.pth', 'do not fit'),
    ('train yolov8_n_cpu --data {data} --resume {two}/best.pth', 'no optimiser state'),
    ('train yolov8_n_cpu --data {data} --cfg-options model.neck.type=Nek', 'Nek'),
    ('train yolov8_n_cpu --data {data} --cfg-options model.neck.width=3', 'width'),
    ('train yolov8_n_cpu --data {data} --cfg-options epochs', 'KEY=VALUE'),
    ('train yolov8_n_cpu --data {data} --cfg-options data.clases=a', 'clases'),
    ('train yolov8_n_cpu --data {data} --work-dir {tmp}/broken.py/run', 'broken.py'),
    ('test yolov8_n_cpu {tmp}/absent.pth --data {data}', 'absent.pth'),
    ('test yolov8_n_cpu {tmp}/broken.py --data {data}', 'broken.py'),
    ('test yolov8_n_cpu {two}/best.pth --data {data}', 'not in the model'),
    ('test yolov8_n_cpu {one}/last.pth --data {data}', 'do not fit'),
    ('test lienet_cpu {two}/best.pth --data {data}', 'do not fit'),
    ('test lienet_yolov8-hfe_n_cpu {two}/best.pth --data {data} --classes lamp cart', 'The checkpoint learnt'),
    ('config yolov8_n_cpu --data {data} --out {tmp}/broken.py', 'exists'),
]


@pytest.mark.parametrize(('command', 'cause'), MISTAKES)
def test_one_message_names_the_cause(
    command, cause, mine_mm, scenes, stage_one, stage_two, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / 'empty').mkdir()
    (tmp_path / 'broken.py').write_text('model = dict(\n')
    assert (
        mine_mm(*(word.format(data=scenes, tmp=tmp_path, one=stage_one, two=stage_two) for word in command.split()))
        == 1
    )
    message = capsys.readouterr().err
    assert message.startswith('Error: ') and message.count('\n') == 1
    assert cause in message


def test_help_imports_no_torch():
    result = subprocess.run(
        [sys.executable, '-X', 'importtime', '-m', 'mine_mm', '--help'], capture_output=True, text=True
    )
    assert (result.returncode, 'train' in result.stdout, 'torch' in result.stderr) == (0, True, False)


QUICK_ANSWERS = {
    'config yolov8_n_cpu': 0,
    'config deeplabv3plus_r18_cpu --epochs 3': 0,
    'config yolov8_n_cpu --data scenes': 0,
    'config yolov8_n_cpu --data absent': 1,
    'train yolov8_n_cp': 1,
    'train yolov8_n_cpu --data absent': 1,
    'train yolov8_n_cpu --data . --weights absent.pth': 1,
    'train yolov8_n_cpu --resume absent.pth': 1,
    'test yolov8_n_cpu absent.pth': 1,
    'predict own.pth absent.jpg': 1,
    'predict absent.pth own.jpg': 1,
    'predict workers own.jpg --enhancer absent.pth': 1,
    'export absent.pth --out out': 1,
    'cam workers absent.jpg --out out': 1,
    'benchmark haze --data absent': 1,
    'degrade absent --out out': 1,
    'degrade scenes --out dusty': 0,
    'convert absent.pt --out out.pth': 1,
}


def test_what_runs_no_model_answers_without_torch(scenes, tmp_path):
    shutil.copytree(scenes, tmp_path / 'scenes')
    for name in ('own.pth', 'own.jpg'):
        (tmp_path / name).touch()
    code = (
        'import sys; from mine_mm.cli.main import main;'
        'print([(main(line.split()), "torch" in sys.modules) for line in sys.argv[1:]])'
    )
    result = subprocess.run([sys.executable, '-c', code, *QUICK_ANSWERS], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.splitlines()[-1] == str([(status, False) for status in QUICK_ANSWERS.values()])
    assert all('absent' in line or 'yolov8_n_cp ' in line for line in result.stderr.splitlines())
