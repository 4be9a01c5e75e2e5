import json
import shutil

import pytest
from mmengine.config import Config

from mine_mm.checkpoints.format import classes_of, open_checkpoint


@pytest.fixture(scope='module')
def bolts(tmp_path_factory):
    """Other scenes with no split, in which only the first class is labelled, under a new name."""
    from mine_mm.demo.roadway import write_roadway_data

    write_roadway_data(scenes := tmp_path_factory.mktemp('others'), dict(train=10), seed=5)
    folder = shutil.copytree(scenes / 'images/train', tmp_path_factory.mktemp('bolts') / 'bolts')
    for file in (scenes / 'labels/train').iterdir():
        rows = [row for row in file.read_text().splitlines(keepends=True) if row.startswith('0 ')]
        (folder / file.name).write_text(''.join(rows))
    (folder / 'classes.txt').write_text('bolt\n')
    return folder


def test_two_folders_train_resume_and_test(mine_mm, scenes, bolts, tiny, tmp_path, capsys):
    flags = ['--data', scenes, '--data', bolts, '--work-dir', run := tmp_path / 'run', *tiny]
    assert mine_mm('train', 'yolov8-swift_t_cpu', *flags, '--cfg-options', 'data.weights=[2,1]') == 0
    learnt = classes_of(open_checkpoint(run / 'last.pth'))
    assert learnt == (*(scenes / 'classes.txt').read_text().splitlines(), 'bolt')
    trained = (run / 'splits/2/train.txt').read_text().split()
    assert f'{2 * 8 + len(trained)} train' in capsys.readouterr().out
    assert Config.fromfile(run / 'config.py').data.train_list[1] == str(run / 'splits/2/train.txt')
    assert mine_mm('train', 'yolov8-swift_t_cpu', '--work-dir', run, *tiny, '--resume') == 0

    assert mine_mm('test', run / 'config.py', run / 'last.pth', '--data', scenes, '--work-dir', tmp_path / 'out') == 0
    assert json.loads((tmp_path / 'out/metrics.json').read_bytes())['classes']['bolt']['AP50'] is None


@pytest.mark.parametrize(
    ('config', 'options', 'message'),
    [
        ('fcos_r18_cpu', [], "only YOLOv8's heads"),
        ('yolov8_n_cpu', ['--cfg-options', 'data.weights=[1,0]'], 'a number above 0 for each of 2'),
        ('yolov8_n_cpu', ['--val-list', 'val.txt'], 'an entry for each of 2'),
    ],
)
def test_what_would_learn_wrongly_is_refused(mine_mm, scenes, bolts, tmp_path, capsys, config, options, message):
    assert mine_mm('train', config, '--data', scenes, '--data', bolts, '--work-dir', tmp_path, *options) == 1
    assert message in capsys.readouterr().err
