"""Rules for any class, on scripted tracks and through the whole command."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.errors import UserError
from mine_mm.monitor.rules import KINDS, wanted_by
from mine_mm.monitor.scene import Scene
from mine_mm.monitor.settings import Camera, watched_things
from mine_mm.runtime import Detections
from mine_mm.runtime.tracking import Tracker

LEFT = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]
GATE = [[0.5, 0.2], [0.5, 0.8]]
CLASSES = ('Miner', '锚杆', 'head')


def thing(x, y=50, label=0, side=20):
    return [x - side / 4, y - side, x + side / 4, y, label]


def told(script, length, hidden=lambda t: False, **alarm):
    """One alarm's events at five looks a second, where `script` gives the things in a frame of 100 by 100 at a time."""
    shapes = dict(zones=dict(left=LEFT) if 'zone' in alarm else {}, lines=dict(gate=GATE) if 'line' in alarm else {})
    given = dict(shapes, rules=[], alarms=dict(a={'class': 'person', **alarm}))
    camera = Camera('', None, [], **watched_things(given, ''))
    (rule,), tracker, events = [KINDS[each.when](each) for each in wanted_by(camera)], Tracker(0.5), []
    for t in np.arange(5 * length) / 5:
        rows = np.array(script(t), float).reshape(-1, 5)
        columns = dict(boxes=rows[:, :4], scores=np.ones(len(rows)), labels=rows[:, 4].astype(int))
        found = tracker(Detections(image=np.zeros((100, 100, 3), 'u1'), classes=CLASSES, **columns), t)
        scene = Scene(found, camera, 0.5, tracker.new_ids)
        events += [
            (each.state, t, *each.facts.values()) for each in rule.update(scene, rule.find(scene), 0.2, hidden(t))
        ]
    return events


def test_each_person_is_one_alarm_however_they_flicker_or_are_found_anew():
    def script(t):
        first = [thing(10)] * bool(1 <= t < 5 and t != 3) + [thing(40, 95, side=40)] * bool(6 <= t < 12)
        return first + [thing(10)] * bool(8 <= t < 10) + [thing(80)]

    assert told(script, 20, when='present', zone='left') == [('start', 1.4), ('notice', 8.4), ('end', 14.8)]


def test_a_mistake_in_every_frame_is_no_alarm_if_each_is_in_another_place():
    def script(t):
        return [thing(10 + 40 * (round(5 * t) % 3), 20 + 70 * (round(5 * t) % 2), side=12)]

    assert told(script, 10, when='present') == told(script, 10, when='more_than', count=0) == []
    assert told(script, 10, when='absent', seconds=4) == [('start', 3.8)]


def test_a_class_of_ones_own_has_no_least_height_and_is_where_its_centre_is():
    assert told(lambda t: [thing(10, side=4, label=1)], 1, when='present', **{'class': '锚杆'}) == [('start', 0.4)]
    assert told(lambda t: [thing(10, side=4), thing(30, label=1)], 1, when='present') == []


def test_an_absence_must_be_unbroken_and_seen():
    def script(t):
        return [thing(10)] * bool((t < 10 and t % 2 < 0.5) or t >= 30)

    assert told(script, 35, when='absent', zone='left', seconds=4) == [('start', 12.4), ('end', 31.2)]
    assert told(script, 35, lambda t: 10 < t < 30, when='absent', seconds=4) == []


def test_more_than_two():
    def script(t):
        return [thing(10), thing(30), thing(90)] + [thing(20, 90)] * bool(1 <= t < 6)

    assert told(script, 15, when='more_than', count=2, zone='left') == [('start', 3.2, 3), ('end', 10.8, 2)]


def test_a_stay_is_one_tracks_and_outlasts_being_hidden_or_found_anew():
    def queue(t):
        return [thing(x) for start in range(0, 30, 3) if 0 < (x := 10 * (t - start)) < 100]

    def loiterer(t):
        return [thing(20)] * bool(t < 4) + [thing(20, 60, side=60)] * bool(7 <= t < 14)

    assert told(queue, 30, when='stays', zone='left', seconds=10) == []
    assert told(loiterer, 20, when='stays', zone='left', seconds=10) == [('start', 10.0), ('end', 18.8)]


def test_larger_than_a_share_of_the_frame():
    sides = {20: [], 44: [], 46: [('start', 0.4)]}  # half the square of the side, against 1,000 of 10,000
    assert {side: told(lambda t, s=side: [thing(50, side=s)], 1, when='larger', share=0.1) for side in sides} == sides


def test_crossings_have_a_direction_and_a_count():
    def there_and_back(t):
        return [thing(81 - 10 * abs(t - 6))]

    right, left = ('notice', 3.2, 'right', dict(right=1)), ('notice', 9.4, 'left', dict(right=1, left=1))
    assert told(there_and_back, 12, when='counts', line='gate') == [right, left]
    assert told(there_and_back, 12, when='crosses', line='gate', direction='right') == [right]


@pytest.mark.parametrize(
    'script',
    [
        lambda t: [thing(20 + 10 * t, 95)],
        lambda t: [thing(min(30 + 10 * t, 50 + np.sin(7 * t)))],
        lambda t: [thing(53 if t == 3 else 47)],
    ],
    ids=['past its end', 'standing on it', "one frame's slip"],
)
def test_what_is_no_crossing(script):
    assert told(script, 7, when='counts', line='gate') == []


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(15, 85), max_size=5), st.sampled_from([20, 80]))
def test_the_counts_differ_by_where_a_wanderer_ends(stops, last):
    path = [20, 20, *stops, last, last]
    events = told(
        lambda t: [thing(np.interp(t / 3, range(len(path)), path))], 3 * len(path), when='counts', line='gate'
    )
    counts = events[-1][-1] if events else {}
    assert counts.get('right', 0) - counts.get('left', 0) == (last > 50)


def test_own_alarms_beside_the_built_in_rules_and_a_line_that_counts_people(watch, film):
    def act(frame, t):
        frame[20:70, round(30 * t) : round(30 * t) + 20, 2] = 255
        return frame

    zones = dict(left=LEFT, right=[[0.6, 0], [1, 0], [1, 1], [0.6, 1]])
    alarms = {'久留': {'when': 'stays', 'class': 'worker', 'zone': 'left', 'seconds': 1}}
    run = watch(source=film(4, act), zones=zones, lines=dict(gate=GATE), alarms=alarms)
    assert run.finished() == [('stays', 'start', 1.0), ('counts', 'notice', 2.6), ('zone', 'start', 3.4)]
    stays, counts, zone = (line for line in run.events if 'detections' in line)
    assert (stays['rule'], stays['zone'], zone['zone'], 'rule' in zone) == ('久留', 'left', 'right', False)
    assert (counts['line'], counts['counts'], 'snapshot' in counts) == ('gate', dict(right=1), False)
    assert [line['detections'][0]['id'] for line in (stays, counts, zone)] == [1, 1, 1]


def test_one_pass_that_is_wrong_is_not_repeated_into_an_alarm_on_a_still_scene(watch, film, stand_ins):
    answers = iter([(np.array([[10.0, 10, 30, 80]]), np.ones(1), np.zeros(1))])
    stand_ins['colours'].detect = lambda *_: next(answers, (np.zeros((0, 4)), np.zeros(0), np.zeros(0)))
    assert watch(source=film(2, lambda frame, _: frame), zones=dict(left=LEFT)).finished() == []


def test_a_segmentors_share_of_a_zone(watch, film):
    def act(frame, t):
        frame[: 48 if 1 <= t < 5 else 12, :80, 2] = frame[:, 100:, 2] = 255
        return frame

    alarms = {
        when: {'when': when, 'class': 'Rock', 'zone': 'belt', 'share': 0.3, 'seconds': 1.5, 'end_seconds': 1}
        for when in ('share_above', 'share_below')
    }
    run = watch(source=film(7, act), models='rocks', zones=dict(belt=LEFT), alarms=alarms, skip_still=False)
    events = [('share_above', 'start'), ('share_above', 'end'), ('share_below', 'start')]
    assert [event[:2] for event in run.finished()] == events
    assert [line['share'] for line in run.events if 'share' in line] == pytest.approx([0.5, 0.125, 0.125], abs=0.01)


@pytest.mark.parametrize(
    ('alarm', 'words'),
    [
        (dict(when='near'), 'one of present, absent'),
        (dict(when='stays'), 'seconds of the alarm a of the camera belt should be given'),
        (dict(when='present', count=3), 'has the setting count'),
        (dict(when='present', zone='gate'), "a name under the camera's zones"),
        (dict(when='more_than', count=1.5), 'a whole number'),
        (dict(when='larger', share=20), 'from 0 to 1'),
        (dict(when='crosses', line='gate', direction='up'), 'one of left, right'),
        ({'when': 'present', 'class': ['person', 'blot']}, 'needs a model of person and blot.*Worker, NO-Hardhat'),
        (dict(when='share_above', share=0.2), 'a segmentor'),
    ],
)
def test_a_mistake_in_an_alarm_is_named(watch, alarm, words):
    with pytest.raises(UserError, match=words):
        watch(source='rtsp://127.0.0.1:1/a', lines=dict(gate=GATE), alarms=dict(a={'class': 'person', **alarm}))
