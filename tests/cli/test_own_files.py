"""No command replaces a file that it did not write, or that was changed since."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.output_folders import LOCK_FILE, FolderInUse, holding
from mine_mm.data.own_files import OwnFiles
from mine_mm.errors import UserError

TRAIN = 'train yolov8-swift_t_cpu --data {unsplit} --image-size 64 --batch-size 4 --epochs 1'
TEST = 'test lienet_yolov8-hfe_n_cpu {model} --data {data}'
BENCHMARK = 'benchmark {suite} --data {data} --out {out}'
CASES = [
    *(
        (f'{TRAIN} --work-dir {{out}}', name)
        for name in ('config.py', 'splits/val.txt', 'curves.png', 'last_checkpoint')
    ),
    *((f'{TEST} --work-dir {{out}}', name) for name in ('metrics.json', 'worst_images.jpg', 'degraded/table.md')),
    ('test lienet_yolov8-hfe_n_cpu {model} --data {unsplit} --work-dir {out}', 'tested/test.txt'),
    (f'{TEST} --out {{out}}/all[1].pkl', 'all[1].pkl'),
    (f'{TEST} --show-dir {{out}}', '000000_test_0000.jpg'),
    *((BENCHMARK, f'suite/{name}') for name in ('table.tex', 'report.html', 'pr_curves.png')),
    (f'{BENCHMARK} --save-inputs', 'suite/inputs/images/test/test_0000.png'),
    ('config yolov8_n_cpu --data {unsplit} --out {out}/a.py', 'a.py'),
    ('config yolov8_n_cpu --data {unsplit} --out {out}/a.py', 'a_splits/train.txt'),
    ('check {data} --sheet {out}/photo.jpg', 'photo.jpg'),
    ('analyze {data}/images/val --out {out}/photo.png', 'photo.png'),
    ('convert {out}/best.pt --out {out}/best.pt', 'best.pt'),
    ('convert {model} --out {out}/best.pth', 'best.pth'),
    ('export {model} --out {out}', 'config.py'),
    ('degrade {data} --out {out}', 'classes.txt'),
]


@pytest.fixture
def run(mine_mm, scenes, stage_two, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind in ('images', 'labels'):
        shutil.copytree(scenes / kind / 'test', Path('unsplit', kind))
    shutil.copy(scenes / 'classes.txt', 'unsplit')
    Path('suite.py').write_text("task = 'enhancement'\nmetrics = ['PSNR']\nrows = dict(input=dict())\n")
    names = dict(data=scenes, unsplit='unsplit', model=stage_two / 'last.pth', suite='suite.py')
    return lambda command, out='out': mine_mm(*(word.format(**names, out=out) for word in command.split()))


def plant(name):
    (file := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text('mine')
    return file


@pytest.mark.parametrize(('command', 'name'), CASES)
def test_a_users_file_in_the_way_stays_and_is_named(run, command, name, capsys):
    file = plant(f'out/{name}')
    assert run(command, 'not-yet/../out') == 1  # which does not exist until the command makes its first part
    said = capsys.readouterr().err
    assert file.read_text() == 'mine' and (file.name in said or 'is not empty' in said)


@pytest.mark.parametrize(
    ('command', 'name'),
    [
        (f'{TEST} --work-dir {{out}} --out {{out}}/all.pkl --show-dir {{out}}', 'table.md'),
        (f'{BENCHMARK} --save-inputs', 'suite/table.tex'),
        ('check {data} --sheet {out}/sheet.jpg', 'sheet.jpg'),
        ('analyze {data}/images/val --out {out}/figure.png', 'figure.png'),
    ],
)
def test_a_command_replaces_its_own_results_even_in_a_copy_until_they_are_edited(run, in_process, command, name):
    assert run(command) == 0
    shutil.copytree('out', 'copy', copy_function=shutil.copyfile)
    assert run(command, 'copy') == 0
    file = plant(f'copy/{name}')
    assert run(command, 'copy') == 1 and file.read_text() == 'mine'


@pytest.mark.parametrize(
    ('command', 'mine', 'written'),
    [
        (TRAIN, 'yolov8-swift_t_cpu/config.py', 'yolov8-swift_t_cpu_2/config.py'),
        (TEST, 'test/{run}_last/table.md', 'test/{run}_last_2/table.md'),
        ('analyze {data}/images/val', 'analysis.png', 'analysis_2.png'),
        ('check unsplit', 'check/unsplit.jpg', 'check/unsplit_2.jpg'),
    ],
)
def test_a_default_place_that_is_taken_gets_a_number(run, stage_two, command, mine, written):
    file = plant(Path('work_dirs', mine.format(run=stage_two.name)))
    assert run(command) == 0
    assert file.read_text() == 'mine' and Path('work_dirs', written.format(run=stage_two.name)).is_file()


def test_a_resumed_run_keeps_an_edited_config_and_a_cleared_folder_trains_again(run):
    assert run(command := f'{TRAIN} --work-dir out') == 0
    written, file = Path('out/config.py').read_bytes(), plant('out/config.py')
    assert run(f'{command} --resume') == 0 and file.read_text() == 'mine'
    file.write_bytes(written)
    for checkpoint in Path('out').glob('*.pth'):
        checkpoint.unlink()
    assert run(command) == 0


def test_a_users_lists_beside_a_run_are_neither_lost_nor_taken_for_its_split(run):
    files = [plant(f'out/splits/{split}.txt') for split in ('train', 'val', 'test')]
    command = f'{TRAIN.replace("unsplit", "data")} --work-dir out'
    assert (run(command), run(f'{command} --resume')) == (0, 0)
    assert [file.read_text() for file in files] == ['mine'] * 3


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(['a', 'b', 'user']), st.sampled_from(['x[1].md', '井下 y', 'x1.md']))))
def test_a_file_is_replaced_only_by_its_last_writer(tmp_path_factory, steps):
    folder, last = tmp_path_factory.mktemp('own'), {}
    for number, (writer, name) in enumerate(steps):
        file = folder / name
        if writer == 'user':
            file.write_text(str(number))
        elif last.get(name, writer) == writer:
            with OwnFiles.single(writer, file, '--out').writing():
                file.write_text(str(number))
        else:
            with pytest.raises(UserError, match='would be lost'):
                OwnFiles.single(writer, file, '--out').check()
            continue
        last[name] = writer


@pytest.mark.skipif(sys.platform == 'win32', reason='it makes links only with a privilege')
def test_nothing_is_written_through_a_link(tmp_path):
    (tmp_path / 'table.md').symlink_to(tmp_path / 'elsewhere')
    assert OwnFiles.single('test', tmp_path / 'table.md', '--out').foreign() == [tmp_path / 'table.md']


@pytest.mark.skipif(sys.platform == 'win32', reason='there an open file cannot be unlinked')
def test_every_run_locks_the_same_file_and_a_killed_one_frees_it(tmp_path):
    with holding(tmp_path):
        waiting = (tmp_path / LOCK_FILE).open('rb')  # as a run that is about to lock it has
    code = 'import pathlib, sys\nfrom mine_mm.data.output_folders import holding\n'
    code += 'with holding(pathlib.Path(sys.argv[1])):\n print(flush=True)\n input()'
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with waiting, subprocess.Popen([sys.executable, '-c', code, tmp_path], **pipes) as process:
        process.stdout.readline()
        with pytest.raises(FolderInUse), holding(tmp_path):
            pass
        process.kill()
        process.wait()
        with holding(tmp_path):
            assert os.path.samestat(os.fstat(waiting.fileno()), (tmp_path / LOCK_FILE).stat())
