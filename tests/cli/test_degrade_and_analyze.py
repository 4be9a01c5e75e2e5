import json
import shutil

import numpy as np
import pytest

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image, write_image
from mine_mm.datasets.transforms import DustMistSynthesis
from mine_mm.demo.coal_face import write_coal_face_data


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob('[!.]*') if file.is_file()}


def test_a_dusty_copy_keeps_its_masks_and_equals_a_tests_draw(mine_mm, tmp_path):
    write_coal_face_data(tmp_path / 'clean', dict(train=2, val=1))
    before = contents(tmp_path / 'clean')
    assert mine_mm('degrade', tmp_path / 'clean', '--out', tmp_path / 'dusty') == 0
    after = contents(tmp_path / 'dusty')
    assert contents(tmp_path / 'clean') == before and after.keys() == before.keys()
    assert {name for name in after if after[name] != before[name]} == {n for n in after if n.startswith('images')}
    clean, dusty = (read_image(tmp_path / kind / 'images/val/val_0000.png') for kind in ('clean', 'dusty'))
    np.testing.assert_array_equal(dusty, DustMistSynthesis(fixed=True)(dict(img=clean))['img'])
    assert mine_mm('degrade', tmp_path / 'clean', '--out', tmp_path / 'dusty', '--seed', 1) == 1
    assert contents(tmp_path / 'dusty') == after


def test_a_copys_data_yaml_leads_to_the_copy(mine_mm, scenes, tmp_path, capsys):
    clean = shutil.copytree(scenes, tmp_path / 'clean')
    (clean / 'some.txt').write_text(''.join(f'{image}\n' for image in clean.glob('images/train/*')))
    text = f'path: {clean}\ntrain: some.txt\nval: {clean}/images/val\nnames: [no, "007", 锚杆, lamp]\n'
    (clean / 'data.yaml').write_text(text, encoding='utf-8')
    (clean / 'images/test/test_0000.jpg').write_bytes(b'broken')
    assert mine_mm('degrade', clean, '--out', tmp_path / 'dark', '--kind', 'dark') == 1
    assert 'test_0000.jpg' in capsys.readouterr().err
    before, after = (read_detection_data(folder) for folder in (clean, tmp_path / 'dark'))
    assert after.classes == before.classes == ('no', '007', '锚杆', 'lamp')
    for split, records in before.splits.items():
        assert after.splits[split] == [
            r._replace(image=tmp_path / 'dark' / r.image.relative_to(clean)) for r in records
        ]


def test_the_frames_of_a_sequence_share_their_darkness(mine_mm, tmp_path):
    for camera in 'ab':
        for number in range(4):
            write_image(tmp_path / f'in/{camera}/{number}.png', np.full((60, 80, 3), 200 + number // 2, np.uint8))
    assert mine_mm('degrade', tmp_path / 'in', '--out', tmp_path / 'out', '--kind', 'dark', '--sequences') == 0
    a, b = ([read_image(file).mean() for file in (tmp_path / 'out' / camera).iterdir()] for camera in 'ab')
    assert max(np.ptp(a), np.ptp(b)) < 0.2 < abs(a[0] - b[0])


def test_analyze_gives_figures_worked_by_hand(mine_mm, tmp_path, capsys):
    ramp, flat = tmp_path / '$ramp^$.png', tmp_path / 'flat.png'
    write_image(ramp, np.tile(np.arange(256, dtype=np.uint8)[:, None], (9, 1, 3)))
    write_image(flat, np.full((1, 1, 3), 40, np.uint8))
    assert mine_mm('analyze', ramp, flat, '--json', '--out', tmp_path / 'figure.png') == 0
    assert json.loads(capsys.readouterr().out) == [
        dict(source=str(ramp), entropy=8, mean=127.5, highlights=56 / 256, texture=pytest.approx(254 / 256)),
        dict(source=str(flat), entropy=0, mean=40, highlights=0, texture=0),
    ]
    assert read_image(tmp_path / 'figure.png').shape[1] == 792
    assert mine_mm('analyze', ramp, flat, '--out', flat) == 1
    assert read_image(flat).shape == (1, 1, 3)
