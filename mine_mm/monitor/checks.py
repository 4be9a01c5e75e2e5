"""Checks of single settings. A value is never shown, since a slip of the pen can put a password anywhere."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import cv2
import numpy as np

from mine_mm.errors import UserError

from .site_yaml import Plain

LIMITS = dict(
    rate=(0.1, 60),
    score_thr=(0, 1),
    min_person_height=(0, 1),
    frozen_seconds=(1, 1e6),
    snapshot_megabytes=(0, 1e7),
    seconds=(0.1, 1e6),
    end_seconds=(0.1, 1e6),
    count=(0, 10_000),
    share=(0, 1),
)
SHORTEST_LINE = 0.01


def expect(is_right: bool, what: str, wanted: str) -> None:
    if not is_right:
        raise UserError(f'{what} should be {wanted}. Mend it.')


def expect_among(value: Any, choices: Collection[str], what: str) -> None:
    expect(isinstance(value, str) and value in choices, what, f'one of {", ".join(choices)}')


def meant(value: Any) -> Any:
    """Where a number or a truth value belongs."""
    return value.meant if isinstance(value, Plain) else value


def checked(settings: Any, known: Sequence[str], where: str) -> dict[str, Any]:
    """Those that are set, each number within its limits."""
    expect(isinstance(settings, dict), where, f'settings among {", ".join(known)}')
    for key in settings.keys() - set(known):
        name = f'the setting {key}' if re.fullmatch(r'[a-z_ -]{1,30}', str(key), re.IGNORECASE) else 'a setting'
        raise UserError(f'{where} has {name}, which is not one of {", ".join(known)}. Mend it.')
    settings = {key: value for key, value in settings.items() if value is not None}
    for key in settings.keys() & LIMITS:
        least, most = LIMITS[key]
        value = settings[key] = meant(settings[key])
        is_right = type(value) in (int, float) and least <= value <= most
        expect(is_right, f'{key} of {where}', f'a number from {least:,} to {most:,.0f}, without quotes')
    return settings


def checked_name(name: Any, what: str) -> str:
    expect(bool(re.fullmatch(r'[^@?=]{1,80}', str(name))), what, 'up to 80 characters, without @, ? or =')
    return str(name)


def names(value: Any, what: str) -> list[str]:
    listed = value if isinstance(value, list) else [value]
    expect(bool(listed) and all(isinstance(name, str) for name in listed), what, 'a name or a list of names')
    return list(dict.fromkeys(map(str, listed)))


def _points(points: Any) -> np.ndarray:
    """None at all, unless each is right."""

    def is_point(point: Any) -> bool:
        shares = list(map(meant, point)) if isinstance(point, list) else []
        return len(shares) == 2 and all(type(v) in (int, float) and 0 <= v <= 1 for v in shares)

    is_right = isinstance(points, list) and all(map(is_point, points))
    return np.array([list(map(meant, point)) for point in points] if is_right else [], np.float32)


def polygon(points: Any, what: str) -> np.ndarray:
    corners = _points(points)
    wanted = 'three or more corners [x, y], in turn, as shares of the frame from 0 to 1'
    expect(len(corners) > 2 and cv2.contourArea(corners) > 0, what, wanted)
    return corners


def line(points: Any, what: str) -> np.ndarray:
    ends = _points(points)
    wanted = 'two ends [x, y] that lie apart, as shares of the frame from 0 to 1'
    expect(len(ends) == 2 and np.hypot(*(ends[1] - ends[0])) >= SHORTEST_LINE, what, wanted)
    return ends
