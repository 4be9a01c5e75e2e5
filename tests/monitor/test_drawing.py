"""Saving what was drawn into a site's file, as people write one."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.errors import UserError
from mine_mm.monitor.page.drawing import edited

TRIANGLE, OTHER = [[0, 0], [1, 0], [1, 1]], [[0.1, 0.1], [0.5, 0.1], [0.5, 0.5]]
ALARM = {'when': 'present', 'class': 'person'}
BLOCK = """\
# the east shaft
cameras:
  a:   # by the crusher
    source: "rtsp://admin:${BELT}@10.0.0.5/a#b"
    rules: [zone, no_helmet]
    zones:
      old:  # agreed on Monday
        - [0, 0]  # by the door
        - [1, 0]
        - [1, 1]  # far end

  # not yet mounted
  b: {source: '${B}', rate: 2.50}
"""
SHAPES = {
    'block': BLOCK,
    'no last newline': 'cameras:\n  b: {source: x}\n  a:\n    zones:\n      old: [[0, 0], [1, 0], [1, 1]] # mine',
    'flow': 'cameras: {a: {zones: {old: [[0, 0], [1, 0], [1, 1]],}, lines: {}, alarms: }, # two\n  b: {}}',
    'windows': BLOCK.replace('\n', '\r\n'),
    'is an anchor': 'cameras:\n  a: &all # all\n    zones: {old: [[0, 0], [1, 0], [1, 1]]}\n  b: {<<: *all, rate: 2}\n',
    'merges one': 'cameras:\n  b: &all\n    zones: {old: [[0, 0], [1, 0], [1, 1]]}\n  a:\n    <<: *all # same\n',
    'is an alias': f'cameras:\n  b: &all\n    rate: 2.50\n    zones: {{old: {TRIANGLE}}}\n  a: *all # same\n',
    'lends its zones': 'cameras:\n  a:\n    zones: &z\n      old: &p [[0, 0], [1, 0], [1, 1]]\n  b:\n    zones: *z\n',
    'a folded last value': f'cameras:\n  a:\n    zones: {{old: {TRIANGLE}}}\n    source: >-\n      x\n  b: {{}}',
}


def after(text, **change):
    return edited(text, Path('site.yaml'), 'a', dict(kind='zones') | change)[0]


def test_only_the_lines_concerned_change():
    added = after(BLOCK, name='皮带 1.10', points=OTHER, alarm=ALARM)
    assert added == BLOCK.replace(
        '# far end\n',
        '# far end\n      皮带 1.10: [[0.1, 0.1], [0.5, 0.1], [0.5, 0.5]]\n'
        '    alarms: {皮带 1.10: {when: present, class: person, zone: 皮带 1.10}}\n',
    )
    assert yaml.safe_load(after(BLOCK, name='old'))['cameras']['a']['rules'] == ['no_helmet']


@pytest.mark.parametrize('text', SHAPES.values(), ids=SHAPES)
@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.text('a1.井 :#{},[&*\'"$-', min_size=1, max_size=6) | st.sampled_from(['no', '1.10', '<<', '${X}', 'null']))
def test_any_name_is_added_moved_and_deleted_with_all_else_kept(text, name):
    before, kept = yaml.safe_load(text), [line[line.rindex('# ') :] for line in text.splitlines() if '# ' in line]
    kept += [word for word in ('"rtsp://admin:${BELT}@10.0.0.5/a#b"', '2.50') if word in text]
    is_windows = '\r' in text
    for change, zones in (
        (dict(name=name, points=TRIANGLE, alarm=ALARM), {'old': TRIANGLE, name: TRIANGLE}),
        (dict(name='old', points=OTHER), {'old': OTHER, name: TRIANGLE}),
        (dict(name='old'), {name: TRIANGLE}),
        (dict(name=name), {}),
    ):
        cameras = yaml.safe_load(text := after(text, **change))['cameras']
        assert (cameras['a']['zones'] or {}) == zones
        assert (cameras['a']['alarms'] or {}) == ({name: dict(ALARM, zone=name)} if name in zones else {})
        assert {key: value for key, value in cameras['b'].items() if value} == before['cameras']['b']
        assert all(word in text for word in kept) and text.count('\r\n') == text.count('\n') * is_windows


@pytest.mark.parametrize(
    ('change', 'words'),
    [
        (dict(name='old', points=OTHER, alarm=ALARM), 'not in use'),
        (dict(name='new', points=OTHER), 'still has'),
        (dict(name='a\nb', points=OTHER, alarm=ALARM), 'on one line'),
        (dict(name='new', points=[[0, 0], [2, 0], [1, 1]], alarm=ALARM), 'shares of the frame'),
        (dict(name='new', points=OTHER, alarm=dict(when=[])), 'one of present'),
        (dict(name='old', kind='source'), 'one of zones, lines'),
    ],
)
def test_a_wrong_change_is_refused(change, words):
    with pytest.raises(UserError, match=words):
        after(BLOCK, **change)
