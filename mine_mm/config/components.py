"""Filling in what does not depend on the data: imports, the enhancer, the steps and our hooks."""

import importlib
from typing import Any

from mmengine.config import Config
from mmengine.utils import import_modules_from_strings

from .step_settings import expand_step_settings
from .toolboxes import TOOLBOXES
from .walking import dicts_in, value_at

DEFAULT_ENHANCER = 'LIENet'


def _imports_of(config: Config) -> list[str]:
    imports = value_at(config, 'custom_imports.imports') or []
    return [imports] if isinstance(imports, str) else list(imports)


def imports_own_code(config: Config) -> bool:
    return not set(_imports_of(config)) <= {toolbox.module for toolbox in TOOLBOXES.values()}


def import_components(config: Config) -> None:
    """Of a resolved config."""
    import_modules_from_strings(**config.custom_imports)


def resolve_components(config: Config, *, with_imports: bool = True) -> None:
    """Without its imports, the config can be written and not run, and needs no torch."""
    module = TOOLBOXES[config.default_scope].module if config.get('default_scope') in TOOLBOXES else 'mine_mm.engine'
    if with_imports:
        importlib.import_module(module)
    config.setdefault('custom_imports', {})
    config.custom_imports['imports'] = list(dict.fromkeys([module, *_imports_of(config)]))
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
