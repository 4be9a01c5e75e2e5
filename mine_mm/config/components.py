"""Filling in what does not depend on the data: imports, the enhancer, the steps and our hooks."""

import importlib
from typing import Any

from mmengine.config import Config

from .step_settings import expand_step_settings
from .toolboxes import TOOLBOXES
from .walking import dicts_in

DEFAULT_ENHANCER = 'LIENet'


def resolve_components(config: Config) -> None:
    module = TOOLBOXES[config.default_scope].module if config.get('default_scope') in TOOLBOXES else 'mine_mm.engine'
    importlib.import_module(module)
    imports = config.setdefault('custom_imports', {}).get('imports', [])
    config.custom_imports['imports'] = list(
        dict.fromkeys([module, *([imports] if isinstance(imports, str) else imports)])
    )
    _expand_enhancer(config)
    expand_step_settings(config)
    config.default_hooks.setdefault('curves', dict(type='CurvesHook'))
    if 'enhancer' in config.model:
        config.default_hooks.setdefault('enhancer', dict(type='FrozenEnhancerCheckHook'))


def _expand_enhancer(config: Config) -> None:
    """Spell out the host, and the colours with which its pipelines pad."""
    model = config.model
    if model.get('type') == 'WithEnhancer' and not model.get('enhancer'):
        model.type = model.pop('host')
    if not model.get('enhancer'):
        model.pop('enhancer', None)
        return
    if model.type != 'WithEnhancer':
        model.update(type='WithEnhancer', host=model.type)
    if model.enhancer.setdefault('type', DEFAULT_ENHANCER) == 'LIENet':
        model.enhancer.setdefault('map_stride', 8)
    loaders = [config.get(f'{loop}_dataloader') for loop in ('train', 'test')]
    pad_values = [_pad_value(step) for step in dicts_in(loaders)]
    model.enhancer.setdefault('pad_values', list(dict.fromkeys(value for value in pad_values if value is not None)))


def _pad_value(step: dict) -> Any:
    value = step.get('pad_value', step.get('pad_val', 0 if step.get('type') == 'Pad' else None))
    value = value.get('img', 0) if isinstance(value, dict) else value
    return tuple(value) if isinstance(value, list) else value
