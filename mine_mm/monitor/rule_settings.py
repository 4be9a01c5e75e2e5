"""What a rule asks for: one of a camera's `alarms`, or a built-in rule written in the same terms."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .checks import checked, checked_name, expect, expect_among, names

RULES = ('smoke', 'no_helmet', 'zone')
DIRECTIONS = (('left', 'right'), ('up', 'down'))  # along x, and along y
LEAST_SLANT = 0.2  # of a line's normal along an axis, for that axis to tell its sides apart


class Condition(NamedTuple):
    needs: tuple[str, ...]
    takes: tuple[str, ...]
    delays: tuple[float, float] = (2.0, 5.0)  # seconds to start, and to end
    task: str = 'detection'


_TIMED = 'zone', 'seconds', 'end_seconds'
CONDITIONS = {
    'present': Condition((), _TIMED, (0.3, 3.0)),
    'absent': Condition((), _TIMED, (10.0, 1.0)),
    'more_than': Condition(('count',), _TIMED),
    'stays': Condition(('seconds',), ('zone', 'end_seconds')),
    'larger': Condition(('share',), _TIMED, (0.3, 3.0)),
    'crosses': Condition(('line',), ('direction',)),
    'counts': Condition(('line',), ('direction',)),
    'share_above': Condition(('share',), _TIMED, task='segmentation'),
    'share_below': Condition(('share',), _TIMED, task='segmentation'),
}
ALARMS = (*RULES, *(when for when in CONDITIONS if when != 'counts'))  # the events that are alarms


@dataclasses.dataclass(frozen=True)
class RuleSettings:
    """`event` is what its events are called: `when`, or a built-in rule's name. Only the user's own have a `name`."""

    event: str
    when: str
    classes: tuple[str, ...]
    name: str | None = None
    zone: str | None = None
    line: str | None = None
    direction: str | None = None
    count: int = 0
    share: float = 0
    seconds: float = 0
    end_seconds: float = 0

    @property
    def title(self) -> str:
        return self.name or self.event

    @property
    def facts(self) -> dict[str, Any]:
        """What tells its events from those of the camera's other rules."""
        return dict(rule=self.name, zone=self.zone, line=self.line)


def normal(line: np.ndarray) -> np.ndarray:
    along = line[1] - line[0]
    return np.array([-along[1], along[0]]) / np.hypot(*along)


def read_alarm(
    name: Any, settings: Any, zones: Mapping[str, np.ndarray], lines: Mapping[str, np.ndarray], camera: str
) -> RuleSettings:
    name = checked_name(name, f'The name of an alarm of {camera}')
    where = f'the alarm {name} of {camera}'
    expect(name not in (*RULES, 'counts'), f'The name of {where}', 'another than that of a built-in rule')
    expect_among(isinstance(settings, dict) and settings.get('when'), CONDITIONS, f'when of {where}')
    condition = CONDITIONS[when := settings['when']]
    settings = checked(settings, ['when', 'class', *condition.needs, *condition.takes], where)
    for key in condition.needs:
        expect(key in settings, f'{key} of {where}', 'given')
    classes = tuple(names(settings.pop('class', None), f'class of {where}'))
    for key, shapes in dict(zone=zones, line=lines).items():
        if key in settings:
            is_known = isinstance(settings[key], str) and settings[key] in shapes
            expect(is_known, f'{key} of {where}', f"a name under the camera's {key}s")
    expect(settings.get('count', 0) % 1 == 0, f'count of {where}', 'a whole number')
    expect(0 < settings.get('share', 0.5) < 1, f'share of {where}', 'above 0 and below 1')
    if 'direction' in settings:
        slants = np.abs(normal(lines[settings['line']]))
        across = [word for pair, slant in zip(DIRECTIONS, slants, strict=True) if slant > LEAST_SLANT for word in pair]
        expect_among(settings['direction'], across, f'direction of {where}, across that line,')
    delays = dict(zip(('seconds', 'end_seconds'), condition.delays, strict=True))
    return RuleSettings(when, classes=classes, name=name, **delays | settings)
