import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.images import read_image
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion
from mine_mm.monitor.alarm import Alarm
from mine_mm.monitor.scene import Scene
from mine_mm.monitor.settings import Camera
from mine_mm.runtime import Detections

LEFT = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]


def with_person(frame, x=20, top=20, bottom=80, helmet=False):
    frame[top:bottom, x : x + 20, 2] = 255
    frame[top : top + 8, x + 5 : x + 15, 1] = 255 * (not helmet)
    return frame


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.tuples(st.booleans(), st.integers(1, 30)), max_size=12))
def test_an_alarm_needs_enough_looks_to_start_and_an_unbroken_absence_to_end(stretches):
    alarm, looks, last = Alarm(2, 5), [seen for seen, count in stretches for _ in range(count)], 0
    for number, seen in enumerate(looks):
        if alarm.update(seen, 0.25):
            assert sum(looks[last : number + 1]) >= 9 if alarm.is_on else not any(looks[number - 19 : number + 1])
            last = number
        if number >= 20 and len(set(looks[number - 20 : number + 1])) == 1:
            assert alarm.is_on == seen


def bare_heads(rows):
    """Of rows of a box, a score and a label: 0 for a person, 1 for a helmet and 2 for a head."""
    rows = np.array(rows, float).reshape(-1, 6)
    columns = dict(boxes=rows[:, :4], scores=rows[:, 4], labels=rows[:, 5].astype(int))
    found = Detections(image=np.zeros((128, 128, 3), 'u1'), classes=('person', 'helmet', 'head'), **columns)
    return Scene(found, Camera('', None, []), 0.5).no_helmet().tolist()


def test_the_helmet_rule_needs_a_head_and_no_body():
    head = [10, 0, 30, 20, 0.6, 2]
    assert bare_heads([[0, 10, 40, 100, 0.9, 0]]) == bare_heads([]) == []
    assert bare_heads([head]) == [0]
    assert bare_heads([[10, 0, 30, 8, 0.7, 1], head]) == []
    assert bare_heads([[10, 0, 30, 8, 0.55, 1], head]) == [1]
    assert bare_heads([[25, 0, 45, 20, 0.9, 1], head]) == [1]  # a neighbour's


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            *[st.integers(0, 12)] * 2, *[st.integers(4, 16)] * 2, st.sampled_from([0.4, 0.5, 0.8]), st.integers(0, 2)
        )
    )
)
def test_the_helmet_rule_equals_counting_pixels(things):
    pixels = [{(x + i, y + j) for i in range(width) for j in range(height)} for x, y, width, height, *_ in things]
    helmets = [(area, thing[4]) for area, thing in zip(pixels, things, strict=True) if thing[5] == 1]
    wanted = [
        number
        for number, (head, (*_, score, label)) in enumerate(zip(pixels, things, strict=True))
        if label == 2 and score >= 0.5
        if not any(other > score and 2 * len(head & area) >= min(len(head), len(area)) for area, other in helmets)
    ]
    assert bare_heads([(x, y, x + width, y + height, *rest) for x, y, width, height, *rest in things]) == wanted


def test_a_model_without_heads_is_a_standing_fault_or_is_refused(watch, film):
    source, zones = film(2, lambda frame, _: with_person(frame)), dict(crusher=LEFT)
    for camera in ({}, dict(rules=['no_helmet', 'zone'], zones=zones)):
        with pytest.raises(UserError, match='train with a class `head`'):
            watch(source=source, models='headless', **camera)
    for camera, events in (
        (dict(models='headless', zones=zones), ['rule_unjudged', 'zone']),
        (dict(models=['headless', 'motion']), ['rule_unjudged']),
        (dict(models='headless', zones=zones, rules='zone'), ['zone']),
    ):
        (run := watch(source=source, **camera)).thread.join()
        assert [event for event, *_ in run.finished()] == events
        run.file.unlink()


def test_a_bare_head_that_flickers_is_one_alarm_with_a_snapshot(watch, film):
    run = watch(
        source=film(14, lambda frame, t: with_person(frame, helmet=not 1 <= t < 7 or 4 <= t < 4.5)), skip_still=False
    )
    assert run.finished() == [('no_helmet', 'start', 3.0), ('no_helmet', 'end', 11.8)]
    (start,) = (line for line in run.events if 'snapshot' in line)
    assert start['detections'] == [dict(label='NO-Hardhat', score=0.9, box=[25, 20, 35, 28], id=2)]
    assert start['time'].endswith('+00:00') and read_image(run.file.parent / start['snapshot']).shape == (96, 160, 3)


@pytest.mark.parametrize(
    ('person', 'camera', 'alarms'),
    [
        ({}, {}, ['no_helmet']),
        (dict(helmet=True), dict(zones=dict(crusher=LEFT)), ['zone']),
        (dict(helmet=True, x=120), dict(zones=dict(crusher=LEFT)), []),
        ({}, dict(ignore=[LEFT]), []),
        ({}, dict(min_person_height=0.7), []),
        (dict(bottom=40, helmet=True), dict(min_person_height=0.3, zones=dict(crusher=LEFT)), []),
        (dict(top=0), {}, ['no_helmet']),
        ({}, dict(rules='zone', zones=dict(crusher=LEFT)), ['zone']),
    ],
)
def test_zones_ignored_regions_and_sizes(watch, film, person, camera, alarms):
    run = watch(source=film(3, lambda frame, _: with_person(frame, **person)), **camera)
    assert [event for event, *_ in run.finished()] == alarms


def test_skipping_runs_the_network_once_a_second_and_at_each_change(watch, film):
    source = film(10, lambda frame, t: with_person(frame, x=round(50 * min(t, 7)) - 240) if t >= 5 else frame)
    runs = []
    for skip in (False, True):
        runs.append(run := watch(source=source, skip_still=skip))
        run.thread.join()
    assert runs[1].finished() == [('no_helmet', 'start', 7.0)] * 2
    assert [run.monitor.watchers[0].lanes[0].passes for run in runs] == [50, 5 + 11 + 2]


def test_a_window_has_the_models_spacing_and_starts_anew_after_a_gap(watch, film, dim_frame, stand_ins):
    source = film(3, lambda frame, _: frame, ticks=[*range(15), *range(100, 115)])
    assert watch(source=source, models='motion', skip_still=False).finished() == []
    wanted = [Fusion().fuse([dim_frame(number) for number in range(start, start + 13, 3)]) for start in (0, 15)]
    np.testing.assert_array_equal(stand_ins['motion'].seen, wanted)


@pytest.mark.parametrize('ignore', [[], [LEFT]])
def test_smoke_that_persists_and_a_belt_that_is_ignored(watch, film, ignore):
    def flickering(frame, t):
        frame[30:60, 10:50] += np.uint8(100 * (round(10 * t) % 2))
        return frame

    events = watch(source=film(5, flickering), models='motion', ignore=ignore).finished()
    assert events == ([] if ignore else [('smoke', 'start', 3.3)])


@pytest.mark.parametrize(
    'ticks',
    [range(0, 200, 7), range(0, 200, 10), range(0, 200, 30), [n for n in range(200) if n % 31 < 3]],
    ids=['1.4 a second', '1 a second', 'one in 3 s', 'stuttering'],
)
def test_smoke_is_judged_from_the_frames_that_there_are(watch, write_video, dim_frame, tmp_path, ticks):
    frames = [dim_frame(number) for number in range(len(ticks))]
    for number, frame in enumerate(frames):
        frame[30:60, 10:50] += np.uint8(100 * (number % 2))
    source = str(write_video(tmp_path / 'a.mkv', frames, list(ticks)))
    assert [event[:2] for event in watch(source=source, models='motion').finished()] == [('smoke', 'start')]


def test_a_rule_that_goes_unjudged_is_a_fault_until_it_is_judged(watch, write_video, dim_frame, tmp_path):
    frames = [dim_frame(number) for number in range(60)]
    source = str(write_video(tmp_path / 'a.mkv', frames, [0, 300, 600, *range(900, 957)]))
    run = watch(source=source, models='motion')
    assert run.finished() == [('rule_unjudged', 'start', 30.0), ('rule_unjudged', 'end', 91.3)]
    assert {line.get('rule') for line in run.events} == {None, 'smoke'}


def test_a_file_that_is_too_short_to_judge_fails(mine_mm, stand_ins, film, tmp_path, capsys):
    assert mine_mm('watch', 'motion', film(1, lambda frame, _: frame), '--out', tmp_path / 'out') == 1
    assert 'rule_unjudged  smoke  start' in capsys.readouterr().out


def test_a_blank_picture_is_a_fault_and_ends_no_alarm(watch, film):
    def act(frame, t):
        frame = with_person(frame) if t < 3 else frame // 40 if t < 20 else frame
        frame[2:6, 2:14] = 100 + round(t)  # a clock
        return frame

    events = [event[:2] for event in watch(source=film(28, act)).finished()]
    assert events == [('no_helmet', 'start'), ('camera_blank', 'start'), ('camera_blank', 'end'), ('no_helmet', 'end')]


def test_smoke_that_blacks_out_the_picture_does_not_end_its_alarm(watch, film):
    def act(frame, t):
        frame[30:60, 10:50] += np.uint8(100 * (round(10 * t) % 2 and t < 4))
        return frame if t < 4 else frame % 3

    events = [event[:2] for event in watch(source=film(17, act), models='motion').finished()]
    assert events == [('smoke', 'start'), ('dark', 'notice')]


def test_a_frozen_picture_under_a_running_clock_and_a_failing_model(watch, film, dim_frame):
    def act(frame, t):
        frame = dim_frame(10) if 1 <= t < 6 else frame
        frame[2:6, 100:120], frame[:4, :4, 0] = round(10 * t), 255 * (8 <= t < 9)
        return frame

    run = watch(source=film(10, act), frozen_seconds=3, ignore=[[[0.6, 0], [0.8, 0], [0.8, 0.1], [0.6, 0.1]]])
    faults = [('camera_frozen', 'start', 4.6), ('camera_frozen', 'end', 7.0)]
    assert run.finished() == [*faults, ('model_failed', 'start', 8.0), ('model_failed', 'end', 9.0)]
