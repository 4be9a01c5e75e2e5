import json
import runpy
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.apis import Detections, Inferencer
from mine_mm.data.images import write_image
from mine_mm.errors import UserError
from mine_mm.runtime.description import Description
from mine_mm.runtime.model import Model
from mine_mm.runtime.tracking import Tracker

scores = runpy.run_path(str(Path(__file__).parents[2] / 'tools/speed/tracks.py'))['scores']


def found(rows, size=8):
    """Of rows of a centre, a width, a height, a score and a label."""
    rows = np.array(rows, float).reshape(-1, 6)
    boxes = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2])
    image = np.zeros((size, size, 3), 'u1')
    return Detections(image=image, classes=('a', 'b'), boxes=boxes, scores=rows[:, 4], labels=rows[:, 5].astype(int))


def ids(frames, fps=5):
    tracker = Tracker(0.5)
    return [tracker(found(rows), number / fps).ids.tolist() for number, rows in enumerate(frames)]


def test_idf1_of_a_track_that_changes_its_id_after_three_frames_of_four():
    box = np.array([0, 0, 9, 9])
    assert scores(({1: box}, {id: box}) for id in (5, 5, 5, 6)) == dict(IDF1=0.75, switches=1, precision=1, recall=1)


@pytest.mark.parametrize('fps', [5, 7, 25])
def test_a_generated_crowd_with_misses_jitter_and_mistakes(fps):
    rng, tracker, pairs = np.random.default_rng(0), Tracker(0.5), []
    places, speeds = rng.uniform(0, 700, (8, 2)), rng.normal(0, 50, (8, 2))
    for number in range(30 * fps):
        speeds += (rng.normal(0, 20 * fps**0.5, (8, 2)) - 0.2 * (places - 350)) / fps
        places += speeds / fps
        true = np.c_[places, np.tile([30, 80, 0.9, 0], (8, 1))]
        seen = true + rng.normal(0, [2, 3, 2, 4, 0, 0], (8, 6))
        seen[rng.random(8) < 0.1, 4] = 0.3
        mistakes = [[*rng.uniform(0, 700, 2), 30, 80, 0.6, 0]] * (rng.random() < 0.1)
        result = tracker(found([*seen[rng.random(8) > 0.05], *mistakes]), number / fps)
        pairs.append((dict(enumerate(found(true).boxes)), dict(zip(result.ids, result.boxes, strict=True))))
    assert scores(pairs)['IDF1'] > 0.85


@pytest.mark.parametrize('sizes_a_second', [0, 3, 7, 14])
def test_a_small_quick_thing_that_turns_round_keeps_its_id(sizes_a_second):
    places = [20 * sizes_a_second * (2 - abs(number / 5 - 2)) for number in range(20)]
    assert ids([[x, 50, 20, 20, 0.9, 0]] for x in places) == [[1]] * 20


def test_two_who_pass_each_other_while_one_is_hidden_keep_their_ids():
    frames = [[[10 * n, 50, 30, 80, 0.9, 0], [200 - 10 * n, 50, 30, 80, 0.8, 0]][: 2 - (7 < n < 13)] for n in range(20)]
    assert ids(frames) == [[1, 2][: len(rows)] for rows in frames]


def test_a_weak_detection_continues_a_track_of_its_class_and_starts_none():
    sure, weak, other = ([9, 9, 9, 9, *rest] for rest in ((0.9, 0), (0.2, 0), (0.9, 1)))
    assert ids([[weak], [sure], [sure], [weak], [other], [sure]]) == [[], [1], [1], [1], [2], [1]]


@pytest.mark.parametrize(('seconds', 'size'), [(60, 8), (0, 8), (1.2, 16)])
def test_a_gap_a_step_back_or_another_size_ends_all_tracks(seconds, size):
    tracker, row = Tracker(0.5), [9, 9, 9, 9, 0.9, 0]
    assert [tracker(found(row), time).ids.tolist() for time in (0.8, 1)] == [[1], [1]]
    assert tracker(found(row, size), seconds).ids.tolist() == [2]


ROW = st.tuples(*[st.integers(1, 40)] * 4, st.sampled_from([0.2, 0.9]), st.integers(0, 1))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(ROW, max_size=6), max_size=10), st.sampled_from([0.1, 5, 1000]))
def test_every_sure_detection_has_an_id_of_its_own_which_keeps_its_class(frames, fps):
    tracker, labels = Tracker(0.5), {}
    for number, rows in enumerate(frames):
        result = tracker(given := found(rows), number / fps)
        assert result.boxes[result.scores > 0.5].tolist() == given.boxes[given.scores > 0.5].tolist()
        assert len(set(result.ids)) == len(result)
        assert all(each.id > 0 and labels.setdefault(each.id, each.label) == each.label for each in result)


class SquareFinder(Model):
    """A square's brightness is its score."""

    description = Description('detection', ('square',), 0.5)

    def detect(self, bgr, score_thr):
        parts = cv2.connectedComponentsWithStats((bgr[..., 0] > 30).view('u1'))[2][1:]
        rows = np.array([(x, y, x + w, y + h, bgr[y, x, 0] / 255) for x, y, w, h, _ in parts]).reshape(-1, 5)
        return rows[:, :4], rows[:, 4], np.zeros(len(rows))


@pytest.fixture
def squares(monkeypatch):
    monkeypatch.setattr('mine_mm.apis.inferencer.open_model', lambda *_, **__: SquareFinder())
    frames = np.zeros((6, 96, 128, 3), 'u1')
    for number, frame in enumerate(frames):
        frame[4:24, 2 * number : 2 * number + 20] = 80 if number == 4 else 250
        frame[60:90, 90:120] = 200 * (number > 1)
    return frames


def test_predict_numbers_the_tracks_of_each_video_and_folder(mine_mm, squares, write_video, tmp_path):
    for number, frame in enumerate(squares):
        write_image(tmp_path / f'frames/{number}.png', frame)
    inputs = write_video(tmp_path / 'a.mkv', squares), tmp_path / 'frames', write_video(tmp_path / 'b.mkv', squares)
    for flags, fifth in (([], [2, 1]), (['--score-thr', 0.5], [2])):
        assert mine_mm('predict', 'squares', *inputs, '--track', '--out', tmp_path / 'out', *flags) == 0
        lines = map(json.loads, (tmp_path / 'out/predictions.jsonl').read_text().splitlines())
        wanted = [[1], [1], [1, 2], [1, 2], fifth, [1, 2]]
        assert [[each['id'] for each in line['detections']] for line in lines] == 3 * wanted


def test_a_cameras_loop_hands_in_one_array_at_a_time(squares):
    inferencer = Inferencer('squares', track=True, fps=10)
    *_, (last,) = map(inferencer, squares)
    (label, _, box), _ = last
    assert (label, box, [each.id for each in last]) == ('square', [10, 4, 30, 24], [1, 2])
    assert 'id' not in Inferencer('squares')(squares[0])[0].to_json()['detections'][0]


def test_only_a_detector_is_tracked():
    with pytest.raises(UserError, match='not a detector'):
        Inferencer('clahe', track=True)


def test_two_who_meet_and_turn_back_are_told_apart_by_their_colours():
    tracker, ids = Tracker(0.5), []
    for number, gap in enumerate([34, 26, 18, 10, 2, 10, 18, 26, 34]):
        boxes = np.array([[85 + side * gap, 20, 115 + side * gap, 90] for side in (-1, 1)])
        image = np.zeros((100, 200, 3), np.uint8)
        for (left, top, right, bottom), colour in zip(boxes, [(0, 120, 255), (200, 60, 0)], strict=True):
            image[top:bottom, left:right] = colour
        columns = dict(boxes=boxes.astype(float), scores=np.full(2, 0.9), labels=np.zeros(2, int))
        ids.append(tracker(Detections(image=image, classes=('person',), **columns), number / 5).ids.tolist())
    assert ids[0] == ids[-1] == [1, 2]
