"""A checkpoint's test pipeline and data preprocessor, as the `Preprocessing` that needs no toolbox."""

from typing import Any

import numpy as np

from mine_mm.errors import UserError
from mine_mm.models.wrappers.with_enhancer import gives_rgb
from mine_mm.runtime.preprocessing import Preprocessing

from .checkpoint_model import CheckpointModel


def fix_shape(model: CheckpointModel, shape: tuple[int, int]) -> None:
    """Give every input this (width, height): letterboxed if the model pads to a size, and else stretched."""
    pads = any(step['type'] == 'Pad' and step.get('size') for step in model.steps)
    changes: dict[str, dict] = {'Resize': dict(scale=shape, keep_ratio=pads), 'Pad': dict(size=shape) if pads else {}}
    steps = [step | changes.get(step['type'], {}) for step in model.steps]
    model.use_steps(steps if any(step['type'] == 'Resize' for step in steps) else _with_resize(steps, shape))


def _with_resize(steps: list[dict], shape: tuple[int, int]) -> list[dict]:
    return [dict(type='Resize', scale=shape, keep_ratio=False), *steps] if steps else []


def preprocessing_of(model: CheckpointModel, shape: tuple[int, int] | None = None) -> Preprocessing:
    if model.description.task == 'enhancement':
        return Preprocessing(size=shape, keep_ratio=False)
    host = model.network.data_preprocessor
    settings: dict[str, Any] = dict(
        rgb=gives_rgb(host),
        mean=_three(getattr(host, 'mean', 0)),
        std=_three(getattr(host, 'std', 1)),
        divisor=getattr(host, 'pad_size_divisor', None)
        or (getattr(host, 'test_cfg', None) or {}).get('size_divisor', 1),
        pad_value=float(getattr(host, 'pad_value', getattr(host, 'pad_val', 0))),
    )
    for step in model.steps[:-1]:
        if step['type'] == 'Resize' and step.get('scale'):
            settings.update(size=step['scale'], keep_ratio=step.get('keep_ratio', False))
        elif step['type'] == 'Pad' and step.get('size'):
            value = step.get('pad_val', 0)
            settings.update(canvas=step['size'], pad_colour=_three(value['img'] if isinstance(value, dict) else value))
        else:
            raise UserError(
                f'The test pipeline has {step}, and an export can state only a Resize and a Pad to a size. '
                'Give a --config whose test pipeline has just those.'
            )
    return Preprocessing(**settings)


def has_one_shape(preprocessing: Preprocessing) -> bool:
    return bool(preprocessing.canvas or (preprocessing.size and not preprocessing.keep_ratio))


def _three(value: Any) -> list[float]:
    return np.broadcast_to(np.ravel(value.tolist() if hasattr(value, 'tolist') else value), 3).astype(float).tolist()
