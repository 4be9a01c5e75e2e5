"""The config that a checkpoint carries, taken as data.

Only its model and its test pipeline are used, in the frame of a packaged config. Building them must run no code of the
checkpoint's choosing, so each type must be registered already, and each text a plain word that cannot be a path, a
module or an expression.
"""

import importlib
import re
from pathlib import Path
from typing import Any

from mmengine import registry
from mmengine.config import Config

from mine_mm.checkpoints.format import stamp_of
from mine_mm.errors import UserError
from mine_mm.models.enhancers import ENHANCERS

from .loading import load_config
from .migrations import migrate
from .step_settings import TYPES
from .toolboxes import TOOLBOXES
from .walking import set_num_classes, test_pipeline_of

FRAMES = {'mmdet': 'yolov8_n_cpu', 'mmseg': 'deeplabv3plus_r18_cpu', 'mmagic': 'pfvnet-fast_cpu'}
UNUSED_KEYS = ('init_cfg', 'pretrained', 'checkpoint', 'backend_args', 'file_client_args')
OPERATORS = ('nms', 'soft_nms', 'RoIAlign', 'RoIPool')  # named as types, and in no registry
_WORD = re.compile(r'[A-Za-z0-9_]*')


def stored_config(checkpoint: dict, path: Path) -> Config:
    """A config that tests the checkpoint's model on `--data`."""
    stored, scale = stamp_of(checkpoint).get('config'), checkpoint['meta'].get('model_scale')
    if not stored and scale in ('n', 's', 'm'):  # converted weights
        config = load_config(f'yolov8_{scale}_300e', {})
        set_num_classes(config, len(checkpoint['meta']['dataset_meta']['classes']))
        return config
    if not isinstance(stored, dict) or stored.get('default_scope') not in tuple(FRAMES):
        raise UserError(f'{path} does not describe its model, as ours do. Name its config with --config.')
    scope = stored['default_scope']
    config = load_config(FRAMES[scope], {})
    try:
        if scope == 'mmagic':
            config.model.generator = _plain(stored['model']['generator'], set(ENHANCERS), scope)
            return config
        known = _registered(scope)
        config.model = _plain(stored['model'], known, scope)
        migrate(config.model)
        steps = _plain(test_pipeline_of(stored), known, scope)
        config.test_pipeline = [
            dict(type='LoadImageFromFile'),
            *(s for s in steps[1:] if s['type'] not in TYPES.values()),
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(
            f"{path} describes its model with {error}, which is not taken on a checkpoint's word. "
            'If you trust its config, name that with --config.'
        ) from None
    config.test_dataloader.dataset.pipeline = config.test_pipeline
    return config


def _registered(scope: str) -> set[str]:
    for module in (TOOLBOXES[scope].module, f'{scope}.models', f'{scope}.datasets'):
        importlib.import_module(module)
    roots = registry.MODELS, registry.TRANSFORMS, registry.TASK_UTILS
    return {name for root in roots for each in (root, root.children.get(scope, root)) for name in each.module_dict}


def _plain(value: Any, known: set[str], scope: str, key: str = '') -> Any:
    if key in ('type', 'host', '_scope_'):
        name = value.removeprefix(f'{scope}.') if isinstance(value, str) else None
        if name not in ({scope} if key == '_scope_' else {*known, *OPERATORS}):
            raise ValueError(f'the {key.strip("_")} {str(value)[:80]!r}')
        return name
    if isinstance(value, dict):
        return {_plain(k, known, scope): _plain(v, known, scope, k) for k, v in value.items() if k not in UNUSED_KEYS}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(_plain(item, known, scope) for item in value)
    if value is None or isinstance(value, int | float) or (isinstance(value, str) and _WORD.fullmatch(value)):
        return value
    raise ValueError(f'the value {str(value)[:80]!r}')
