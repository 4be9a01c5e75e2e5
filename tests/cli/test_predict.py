import json
import shutil
import time

import numpy as np
import pytest
from PIL import Image

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import read_image, write_image
from mine_mm.data.video.files import Video


def lines(out):
    return [json.loads(line) for line in (out / 'predictions.jsonl').read_text(encoding='utf-8').splitlines()]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob('*') if file.is_file()}


@pytest.fixture
def photos(tmp_path, photo):
    for number, name in enumerate(['a/巷道.png', 'a/巷道.bmp', 'b/巷道.png', 'b/巷道_2.png']):
        write_image(tmp_path / 'in' / name, photo[: 51 + number, :77])
    return tmp_path / 'in'


def test_one_stem_twice_and_a_broken_file(mine_mm, checkpoints, photos, tmp_path, capsys):
    (photos / 'a/broken.jpg').write_bytes(b'\xff\xd8 broken')
    (photos / 'a/broken.mp4').write_bytes(b'broken')
    for _ in range(2):  # the second run replaces the first
        assert (
            mine_mm('predict', checkpoints['enhancer'], photos, tmp_path / 'gone.png', '--out', tmp_path / 'out') == 1
        )
        said = capsys.readouterr().err
        assert all(name in said for name in ('broken.jpg', 'broken.mp4', 'gone.png'))
        rows = lines(tmp_path / 'out')
        assert [row['output'] for row in rows] == ['巷道.png', '巷道_2.png', '巷道_3.png', '巷道_2_2.png']
        assert all(
            read_image(tmp_path / 'out' / row['output']).shape == read_image(row['source']).shape for row in rows
        )


def test_no_output_overwrites_an_input_or_a_stranger(mine_mm, checkpoints, photos):
    before = contents(photos)
    assert mine_mm('predict', checkpoints['enhancer'], photos / 'b', '--out', photos / 'a/../b') == 1
    assert contents(photos) == before
    for _ in range(2):
        assert mine_mm('predict', checkpoints['enhancer'], *photos.glob('b/*.png'), '--out', photos / 'b') == 0
    assert mine_mm('predict', checkpoints['enhancer'], photos / 'b/巷道.png', '--out', photos / 'a') == 0
    assert before.items() <= contents(photos).items()


@pytest.mark.parametrize('name', ['gone.png', 'gone.mp4', 'broken.jpg', 'empty'])
def test_a_mistyped_input_leaves_earlier_results_alone(mine_mm, photos, tmp_path, name):
    (tmp_path / 'broken.jpg').write_bytes(b'broken')
    (tmp_path / 'empty').mkdir()
    assert mine_mm('predict', 'clahe', photos, '--out', tmp_path / 'out') == 0
    before = contents(tmp_path / 'out')
    assert mine_mm('predict', 'clahe', tmp_path / name, '--out', tmp_path / 'out') == 1
    assert contents(tmp_path / 'out') == before


def test_only_untouched_results_are_replaced(mine_mm, photos, photo, write_video, tmp_path):
    out = tmp_path / 'out'
    words = ['predict', 'clahe', photos / 'b', write_video(tmp_path / 'belt.mkv', [photo] * 2), '--out', out]
    assert mine_mm(*words) == 0
    time.sleep(0.05)  # the file system's clock is coarse
    shutil.copy2(photos / 'a/巷道.png', out)
    assert mine_mm(*words) == 0
    assert [row['output'] for row in lines(out)] == ['巷道_2.png', '巷道_2_2.png', 'belt.mp4', 'belt.mp4']
    assert (out / '巷道.png').read_bytes() == (photos / 'a/巷道.png').read_bytes()


@pytest.mark.parametrize('text', ['{"output": "巷道.png"}\n', '[1]\n', 'my notes'])
def test_another_programs_predictions_are_kept(mine_mm, photos, capsys, text):
    (photos / 'a/predictions.jsonl').write_text(text, encoding='utf-8')
    before = contents(photos)
    assert mine_mm('predict', 'clahe', photos, '--out', photos / 'a') == 1
    assert 'was not written by' in capsys.readouterr().err and before.items() <= contents(photos).items()


def test_results_inside_the_input_folder_are_not_inputs_next_time(mine_mm, checkpoints, photos):
    for _ in range(2):
        assert mine_mm('predict', checkpoints['coal'], photos, '--out', photos / 'results') == 0
        rows = lines(photos / 'results')
        assert len(rows) == 4
    mask = np.asarray(Image.open(photos / 'results' / rows[0]['mask']))
    assert mask.shape == read_image(rows[0]['source']).shape[:2]
    assert rows[0]['shares'] == dict(rock=(mask == 0).mean(), coal=(mask == 1).mean()) and rows[0]['boundaries']


def test_a_video_comes_back_as_a_video_with_its_times(mine_mm, checkpoints, photo, write_video, tmp_path):
    video = write_video(tmp_path / 'belt.mkv', [photo[:51, n : n + 77] for n in range(6)], [0, 1, 2, 3, 8, 9])
    assert mine_mm('predict', checkpoints['smoke'], video, '--out', tmp_path / 'out', '--score-thr', 1) == 0
    assert lines(tmp_path / 'out') == [
        dict(source=str(video), frame=n, detections=[], output='belt.mp4') for n in range(6)
    ]
    frames = list(Video(tmp_path / 'out/belt.mp4').frames())
    assert [frame.seconds for frame in frames] == [0, 0.1, 0.2, 0.3, 0.8, 0.9]
    assert np.abs(frames[0].image[:51, :77] - photo[:51, :77].astype(int)).mean() < 8


@pytest.mark.parametrize(('form', 'slack'), [('voc', 1), ('yolo', 0.02)])
def test_saved_labels_read_back_and_are_never_overwritten(
    mine_mm, checkpoints, photos, photo, write_video, tmp_path, form, slack
):
    video, out = write_video(tmp_path / 'belt.mkv', [photo[:60], photo[60:120]]), tmp_path / 'out'
    words = ['predict', checkpoints['workers'], photos, video, '--out', out, '--score-thr', 0.06, '--save-labels', form]
    assert mine_mm(*words) == 0
    index = read_detection_data(out / 'labelled')
    assert (index.format, index.problems) == (form, [])
    saved = [box for records in index.splits.values() for record in records for box in record.boxes]
    found = [each for row in lines(out) for each in row['detections']]
    assert 0 < len(saved) <= len(found)  # a repeated row is read once
    assert min(each['score'] for each in found) >= 0.06
    for each in found:
        assert any(
            box.label == each['label'] and np.allclose(box[1:5], each['box'], atol=slack + 0.01) for box in saved
        )
    before = contents(out)
    assert mine_mm(*words) == 1 and contents(out) == before
