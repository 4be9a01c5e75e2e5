"""Turning a config file and its flags into an ordinary config. It reads no data and no checkpoint."""

from collections.abc import Mapping
from typing import Any

from mmengine.config import Config

from mine_mm.errors import UserError
from mine_mm.runtime.named import SHIPPED, weights_setting

from .defaults import fill_defaults
from .files import find_config, keys_in, own_files, read_config, reads_variable
from .migrations import migrate, upgrade_resolved
from .placeholders import assign, fill_placeholders, restore_placeholders
from .scaling import resize_pipelines, stretch_schedule
from .step_settings import remove_outdated_steps
from .walking import LOOPS, dicts_in

SHORTHANDS = ('image_size', 'model_scale')


def load_config(
    name: str, overrides: Mapping[str, Any], *, trained: Mapping[str, Any] | None = None, with_imports: bool = True
) -> Config:
    """The config with `overrides`, whose keys are dotted. Given its own result, it changes nothing.

    `trained` is a checkpoint's stored config. Its input size holds where the user has named none. Without its
    `custom_imports`, it can be shown and not run, and needs no torch.
    """
    path = find_config(name)
    if 'model' not in (settings := read_config(path, with_imports=with_imports).to_dict()):
        raise UserError(f'{path} sets no model. Inherit from a whole config, with _base_.')
    upgrade_resolved(settings)
    keys = {file: keys_in(file) for file in own_files(path)}
    written = set().union(*keys.values(), *(key.split('.') for key in overrides))
    epochs = (settings.get('train_cfg') or {}).get('max_epochs')
    for key, value in sorted(overrides.items(), key=lambda item: (item[0] != 'data.root', '.pipeline.' in item[0])):
        assign(settings, key, value)

    sizing = [file for file in keys if 'image_size' in keys[file]][:1]
    asks_for_size = 'image_size' in overrides or any(not reads_variable(file, 'image_size') for file in sizing)
    sized = (trained or {}).get('resolved_with') or {}
    if 'image_size' in sized and not written & {'image_size', 'resolved_with'}:
        settings['image_size'] = sized['image_size'] if 'image_size' in settings or sized.get('stock') else None
        asks_for_size = bool(sized.get('stock'))
    for file in [file for file in keys if 'resolved_with' in keys[file]][-1:]:  # such as a run's config.py
        resolved = read_config(file, with_imports=False).to_dict()
        restore_placeholders(settings, resolved)
        remove_outdated_steps(settings, resolved)
    settings = _filled(settings, overrides, str(path), asks_for_size=asks_for_size)
    if epochs and 'train_cfg.max_epochs' in overrides and not any('param_scheduler' in key for key in overrides):
        stretch_schedule(settings, epochs, settings['train_cfg']['max_epochs'], by_epoch=True)
    migrate(settings['model'])
    for holder, key in [(settings, 'load_from'), *((part, 'checkpoint') for part in dicts_in(settings['model']))]:
        if holder.get(key) in SHIPPED:
            holder[key] = weights_setting(holder[key])
    fill_defaults(config := Config(settings, filename=str(path)), written)
    if config.get('runner_type') == 'UnresolvedConfig':
        config.pop('runner_type')
    return config


def _filled(given: dict, overrides: Mapping[str, Any], path: str, *, asks_for_size: bool) -> dict:
    """The shorthands move to `resolved_with`, a record: under their own names they would look live."""
    settings, used = fill_placeholders(given)
    settings.pop('templates', None)  # only placeholders read them
    record = settings.setdefault('resolved_with', {})
    if 'model_scale' in overrides and 'model_scale' not in used:
        raise UserError(f'{path} does not follow model_scale: its model has no part of YOLOv8. Leave that out.')
    size, loaders = settings.get('image_size'), [f'{loop}_dataloader' for loop in LOOPS]
    if isinstance(size, int) and 'image_size' not in fill_placeholders(given, loaders)[1]:
        if asks_for_size:
            if not resize_pipelines(settings, size):
                raise UserError(f'{path} does not follow image_size: its test pipeline names no size. Leave that out.')
            record.update(image_size=settings.pop('image_size'), stock=True)
        settings.pop('image_size', None)
    record.update({key: settings.pop(key) for key in SHORTHANDS if key in used and key in settings})
    return {key: value for key, value in settings.items() if key not in SHORTHANDS or value is not None}
