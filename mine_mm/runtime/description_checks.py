"""What each entry of a `model.json` may be, since people edit it."""

from collections.abc import Callable, Mapping
from operator import le
from typing import Any

from mine_mm.imaging.classical import CLASSICAL

from .backends import GRAPH_FILES

TASKS = ('detection', 'segmentation', 'enhancement')
MAX_SIDE = 16384
Rule = tuple[Callable[[Any], bool], str]


def _number(low: float, high: float, *, whole: bool = False) -> Rule:
    kinds = (int,) if whole else (int, float)
    return lambda x: type(x) in kinds and low <= x <= high, f'a {"whole " * whole}number from {low:g} to {high:g}'


def _list(count: int, rule: Rule) -> Rule:
    return lambda x: isinstance(x, list) and len(x) == count and all(map(rule[0], x)), f'{count} of {rule[1]}'


def _one_of(*values: Any) -> Rule:
    return lambda x: x in values, f'one of {", ".join(map(str, values))}'


def _or_null(rule: Rule) -> Rule:
    return lambda x: x is None or rule[0](x), f'{rule[1]}, or null'


FLAG: Rule = (lambda x: isinstance(x, bool), 'true or false')
OBJECT: Rule = (lambda x: isinstance(x, dict), 'an object')
NAMES: Rule = (lambda x: isinstance(x, list) and all(isinstance(name, str) for name in x), 'a list of names')
SIZE = _or_null(_list(2, _number(1, MAX_SIDE, whole=True)))
REQUIRED = dict(
    format_version=_number(1, 1, whole=True),
    task=_one_of(*TASKS),
    classes=NAMES,
    contact=NAMES,
    fusion=_or_null(OBJECT),
    preprocessing=OBJECT,
    backend=_one_of(*GRAPH_FILES),
)
OPTIONAL = dict(
    threshold=_or_null(_number(0, 1)),
    classical=_or_null(_one_of(*CLASSICAL)),
    clahe=_or_null(OBJECT),
    precision=_one_of('fp32', 'int8'),
    dynamic=FLAG,
    allows_bfloat16=FLAG,
)
CLAHE = dict(clip_limit=_number(0, 1e6), tiles=_number(1, 256, whole=True))
PREPROCESSING = dict(
    size=SIZE,
    keep_ratio=FLAG,
    canvas=SIZE,
    pad_colour=_list(3, _number(0, 255)),
    rgb=FLAG,
    mean=_list(3, _number(-1e6, 1e6)),
    std=_list(3, _number(1e-6, 1e6)),
    divisor=_number(1, 1024, whole=True),
    pad_value=_number(-1e6, 1e6),
)


def _check(
    entries: Mapping[str, Any], required: Mapping[str, Rule], optional: Mapping[str, Rule], of: str = ''
) -> None:
    rules = {**optional, **required}
    if missing := [key for key in required if key not in entries]:
        raise ValueError(f'it lacks {of}{missing[0]}')
    for key, value in entries.items():
        if key not in rules:
            raise ValueError(f'there is no such entry as {of}{key[:80]!r}')
        if not rules[key][0](value):
            raise ValueError(f'the {of}{key} is {repr(value)[:80]}, and not {rules[key][1]}')


def check_description(document: Any) -> None:
    """Raise a ValueError that names the first entry that is wrong. A fusion checks its own."""
    if not isinstance(document, dict):
        raise ValueError('it is not a JSON object')
    is_detector = document.get('task') == 'detection'
    _check(document, REQUIRED | (dict(threshold=_number(0, 1)) if is_detector else {}), OPTIONAL)
    _check(document.get('clahe') or {}, {}, CLAHE, "clahe's ")
    _check(steps := document['preprocessing'], PREPROCESSING, {}, "preprocessing's ")
    if steps['canvas'] and not (
        steps['size'] and (steps['keep_ratio'] or all(map(le, steps['size'], steps['canvas'], strict=True)))
    ):
        raise ValueError("the preprocessing's size does not fit its canvas")
    if document['task'] != 'enhancement' and not document['classes']:
        raise ValueError('it names no classes')
    if document['task'] == 'segmentation' and len(set(document['classes'])) < len(document['classes']):
        raise ValueError('two classes have one name, and their shares would mix')
    if (contact := document['contact']) and (len(contact) != 2 or not set(contact) <= set(document['classes'])):
        raise ValueError(f'the contact is {contact[:3]}, and not two of the classes. Rename them in both places')
