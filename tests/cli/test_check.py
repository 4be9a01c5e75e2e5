import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

from mine_mm.cli import check
from mine_mm.data.images import read_image, write_image
from mine_mm.errors import UserError
from mine_mm.imaging.draw import class_colour


@pytest.fixture
def data(tmp_path, monkeypatch):
    root = tmp_path / 'pit'
    for name, grey, rows in (
        ('train/a', 10, '0 0.5 0.5 0.5 0.5\n1 0.5 0.5 0.1 0.1'),
        ('train/b', 30, ''),
        ('val/c', 200, '0 0.5 0.5 1 1'),
    ):
        write_image(root / f'{name}.png', np.full((100, 200, 3), grey, np.uint8))
        (root / f'{name}.txt').write_text(rows)
    (root / 'classes.txt').write_text('[/bold]:smile:\n安全帽\n', encoding='utf-8')
    monkeypatch.chdir(tmp_path)
    return root


def run(*arguments):
    parser = argparse.ArgumentParser()
    check.add_arguments(parser)
    return check.run(parser.parse_args([str(argument) for argument in arguments]))


def test_json_has_the_figures_and_nothing_is_written(data, capsys):
    assert run(data, '--json') == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary['format'], summary['classes'], summary['problems']) == ('yolo', ['[/bold]:smile:', '安全帽'], [])
    assert summary['splits']['train'] == {
        'images': 2,
        'usable_images': 2,
        'images_without_boxes': 1,
        'boxes': {'[/bold]:smile:': 1, '安全帽': 1},
    }
    assert summary['box_sizes'] == {
        '[/bold]:smile:': {'median_width': 150, 'median_height': 75, 'small': 0, 'medium': 1, 'large': 1},
        '安全帽': {'median_width': 20, 'median_height': 10, 'small': 1, 'medium': 0, 'large': 0},
    }
    assert summary['brightness'] == {
        'images_measured': 3,
        'darkest': 10,
        'median': 30,
        'brightest': 200,
        'dark_images': 2,
    }
    assert not Path('work_dirs').exists()


def test_missing_images_are_counted_and_listed_with_the_copies(data, capsys):
    (data / 'val/gone.txt').write_text('1 0.5 0.5 0.1 0.1')
    (data / 'train/copy.png').write_bytes((data / 'val/c.png').read_bytes())
    assert run(data, '--json', '--classes', '安全帽') == 1
    summary = json.loads(capsys.readouterr().out)
    assert summary['splits']['val'] == {
        'images': 2,
        'usable_images': 1,
        'images_without_boxes': 1,
        'boxes': {'安全帽': 1},
    }
    problems = [(Path(problem['file']).name, problem['stops_training']) for problem in summary['problems']]
    assert problems == [('gone.txt', True), ('copy.png', False)]


def test_the_report_prints_names_as_they_are_and_draws_boxes_where_they_lie(data, capsys):
    (data / 'train/b.txt').write_text('\n0 50 50 20 20')
    assert run(data, '--sheet', 'sheet.png') == 1
    printed = capsys.readouterr().out
    assert '[/bold]:smile:' in printed and f'{data / "train/b.txt"}:2: 50 is not between 0 and 1' in printed
    assert tuple(read_image('sheet.png')[4 + 150, 4 + 200]) == class_colour(0)  # the lower edge, at twice the size


def test_the_sheet_never_goes_into_the_data_folder(data, capsys, monkeypatch):
    before = sorted(data.rglob('*'))
    assert run(data) == 0 and Path('work_dirs/check/pit.jpg').exists()
    monkeypatch.chdir(data)
    monkeypatch.setattr(tempfile, 'tempdir', str(data.parent))
    assert run('.') == 0
    assert Path(capsys.readouterr().out.rpartition('drawn in ')[2].strip()).parent.parent == data.parent
    with pytest.raises(UserError, match='inside the data folder'):
        run('.', '--sheet', 'sheet.jpg')
    assert sorted(data.rglob('*')) == before


def test_pairs_are_checked_too(tmp_path, capsys):
    for side, grey in (('low', 5), ('high', 120)):
        write_image(tmp_path / 'set' / side / 'a.png', np.full((10, 10, 3), grey, np.uint8))
    assert run(tmp_path / 'set', '--sheet', tmp_path / 'sheet.png') == 0
    assert 'format pairs' in capsys.readouterr().out
    assert read_image(tmp_path / 'sheet.png')[200, [200, 600], 0].tolist() == [5, 120]
