"""Fitting a config that spells out its numbers to another input size, or to another length of training."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .walking import dicts_in, test_pipeline_of

SIZES = ('scale', 'scales', 'img_scale', 'size', 'crop_size', 'border')
MOMENTS = ('begin', 'end', 'milestones', 'T_max', 'periods', 'step_size', 'total_steps')


def _scale(part: dict, keys: tuple[str, ...], change: Callable[[int], int]) -> None:
    def scaled(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(scaled, value))
        return change(value) if type(value) is int and value else value  # a float is a share

    part.update({key: scaled(part[key]) for key in keys if key in part})


def resize_steps(steps: Any, size: int, like: Any) -> bool:
    """Scale every size among `steps` so that the first among `like`, if any, has `size` as its longer side."""
    firsts = (max(np.ravel(step[key])) for step in dicts_in(like) for key in SIZES if step.get(key))
    if longer := int(next(firsts, 0)):
        for step in dicts_in(steps):
            _scale(step, SIZES, lambda side: round(side * size / longer) or 1)
    return bool(longer)


def resize_pipelines(settings: dict, size: int) -> bool:
    """With them go the sizes to which the data preprocessor pads or resizes a batch."""
    parts = [value for part in dicts_in(settings) for key, value in part.items() if 'pipeline' in str(key)]
    parts += [holder.get('data_preprocessor') for holder in (settings, settings['model'])]
    return resize_steps(parts, size, like=test_pipeline_of(settings))


def stretch_schedule(settings: Any, old: int, new: int, *, by_epoch: bool) -> None:
    """Move the moments of a schedule that ends at `old` epochs, or steps. One that names no end fits any length."""
    schedulers = list(dicts_in(settings.get('param_scheduler')))
    counted = [each for each in schedulers if each.get('by_epoch', True) == by_epoch]
    if old == new or not any(each.get('end') == old or each.keys() & set(MOMENTS[2:]) for each in counted):
        return

    def change(moment: int) -> int:
        return max(round(moment * new / old), 1)

    for each in counted:
        _scale(each, MOMENTS, change)
        if 'end' in each:
            each['end'] = max(each['end'], each.get('begin', 0) + 1)
    for hook in dicts_in(settings.get('custom_hooks')):
        _scale(hook, ('switch_epoch', 'num_last_epochs'), change)
    _scale(settings['train_cfg'], ('dynamic_intervals',), change)
