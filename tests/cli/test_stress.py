"""Every command meets bad files, a folder that it cannot write, a full disk, another run, and Ctrl-C."""

import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from mine_mm.cli.main import COMMANDS
from mine_mm.data.output_folders import LOCK_FILE, holding

TINY = '--image-size 64 --batch-size 4 --epochs 1'
WORKING = [  # each name in braces but `out` is an input
    f'train yolov8-swift_t_cpu --data {{data}} --work-dir {{out}} {TINY}',
    'test lienet_yolov8-hfe_n_cpu {model} --data {data} --work-dir {out}',
    'predict {model} {image} --out {out}',
    'predict clahe {video} --out {out}',
    'export {model} --out {out}',
    'watch {watcher} {video} --out {out}',
    'benchmark {suite} --data {data} --out {out}',
    'config {config} --data {data} --out {out}/resolved.py',
    'check {data} --sheet {out}/sheet.jpg',
    'frames {video} --out {out}',
    'fuse {video} --out {out}',
    'degrade {data} --out {out}',
    'analyze {image} --out {out}/figure.png',
    'convert {weights} --out {out}/model.pth',
    'cam {model} {image} --out {out}',
    'label {video} --out {out}',
]
WRITING = WORKING[:-3]  # the others write only for inputs that their own tests have


@pytest.fixture(scope='module')
def inputs(scenes, stage_two, photo, write_video, tmp_path_factory):
    folder = tmp_path_factory.mktemp('inputs')
    (suite := folder / 'suite.py').write_text("task = 'enhancement'\nmetrics = ['PSNR']\nrows = dict(input=dict())\n")
    return dict(
        data=scenes,
        model=stage_two / 'last.pth',
        image=next(scenes.glob('images/val/*')),
        video=write_video(folder / 'a.mkv', [photo[::2, ::2], photo[1::2, 1::2]] * 3),
        watcher='workers',
        suite=suite,
        config='yolov8_n_cpu',
        weights=folder / 'absent.pt',
    )


@pytest.fixture
def refused(mine_mm, inputs, in_process, tmp_path, monkeypatch, capsys):
    """Run a command that must fail without a traceback, and give all that it said."""
    monkeypatch.chdir(tmp_path)

    def run(command, **changes):
        names = dict(inputs, out=tmp_path / 'out') | changes
        code, said = mine_mm(*(word.format(**names) for word in command.split())), ''.join(capsys.readouterr())
        assert code == 1 and 'Traceback' not in said, said
        return said

    return run


def test_every_command_is_here():
    assert {command.split()[0] for command in WORKING} == set(COMMANDS) - {'doctor', 'run'}


@pytest.mark.parametrize('command', WORKING)
def test_each_input_may_be_missing_empty_garbage_or_an_empty_folder(refused, inputs, tmp_path, command):
    for key in (key for key in inputs if f'{{{key}}}' in command):
        suffix = getattr(inputs[key], 'suffix', '.py' if key == 'config' else '.pth')
        for kind, content in dict(missing=None, empty=b'', garbage=bytes(range(255, 0, -1)) * 9, folder=None).items():
            path = tmp_path / f'{key} 井下 {kind}{suffix}'
            if kind == 'folder':
                path.mkdir()
            elif content is not None:
                path.write_bytes(content)
            assert path.name in refused(command, **{key: path, 'out': tmp_path / f'out_{key}_{kind}'})


@pytest.mark.parametrize('command', WRITING)
def test_a_folder_that_cannot_be_made(refused, tmp_path, command):
    (tmp_path / 'taken').write_text('mine')
    assert 'taken' in refused(command, out=tmp_path / 'taken/out')
    assert (tmp_path / 'taken').read_text() == 'mine'


@pytest.mark.filterwarnings('error::pytest.PytestUnraisableExceptionWarning')
@pytest.mark.parametrize(('command', 'room'), [*((each, 100) for each in WRITING), (WORKING[0], 20_000)])
def test_a_full_disk(refused, command, room):
    """The last has room for its config, and fills up under its log."""
    resource = pytest.importorskip('resource')
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        said = refused(command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert 'File too large' in said or 'free space' in said


@pytest.mark.parametrize('command', [each for each in WORKING if each.startswith(('t', 'p', 'f', 'd'))])
def test_a_folder_that_another_run_holds_is_left_alone(refused, tmp_path, command):
    with holding(tmp_path / 'out'):
        assert 'Another' in refused(command)
    assert {file.name for file in (tmp_path / 'out').iterdir()} <= {LOCK_FILE}


@pytest.mark.skipif(sys.platform == 'win32', reason='it has no SIGINT to send')
@pytest.mark.parametrize('command', ['predict gamma', 'frames', 'fuse'])
def test_ctrl_c_ends_in_one_line_and_frees_the_folder(photo, write_video, tmp_path, command):
    video, out = write_video(tmp_path / 'long.mkv', [photo[:32, :32]] * 5000), tmp_path / 'out'
    words = [sys.executable, '-m', 'mine_mm', *command.split(), video, '--out', out]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while process.poll() is None and not [*out.glob('*.png'), *out.glob('*.mp4')]:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read()) == (130, 'Interrupted.\n')
    with holding(out):
        assert out.is_dir()
