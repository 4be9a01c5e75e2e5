"""Resolving `model.enhancer`."""

from collections.abc import Mapping
from typing import Any

from mmengine.config import Config

from mine_mm.enhancers import ENHANCERS

from .checkpoints import open_checkpoint, stamp_of
from .prefilter_settings import adopt_prefilters, has_prefilter
from .toolboxes import dicts_in

DEFAULT_ENHANCER = 'LIENet'


def _plain_settings(setting: dict) -> dict:
    def is_plain(value: Any) -> bool:
        return all(
            isinstance(item, int | float | str) for item in (value if isinstance(value, list | tuple) else [value])
        )

    return {key: value for key, value in setting.items() if not key.startswith('_') and is_plain(value)}


def adopt_enhancer_settings(config: Config, checkpoint: dict) -> None:
    """Where the config is silent, use the settings with which the checkpoint's enhancer was trained.

    The number of passes, for one, changes the output and no weight's shape. A checkpoint can name only one of our own
    enhancers. Stage one's `map_stride` is not taken, since a detector has its own default.
    """
    trained = stamp_of(checkpoint).get('config', {}).get('model', {})
    theirs, ours = trained.get('enhancer') or trained.get('generator') or {}, config.model.get('enhancer')
    if ours and theirs.get('type') in tuple(ENHANCERS) and ours.setdefault('type', theirs['type']) == theirs['type']:
        skipped = ('type', 'checkpoint', 'frozen', 'pad_values', *(['map_stride'] if 'generator' in trained else []))
        for key, value in _plain_settings(theirs).items():
            if key not in skipped:
                ours.setdefault(key, value)


def adopt_enhancer(config: Config, checkpoint: dict, overrides: Mapping[str, Any]) -> None:
    """Take the enhancer's settings, and the prefilters ahead of it, from the checkpoint that holds its weights."""
    trained = stamp_of(checkpoint).get('config', {}).get('model', {}).get('generator', {})
    if config.model.get('generator') and config.model.generator.type == trained.get('type'):
        changed = {key.removeprefix('model.generator.') for key in overrides}
        config.model.generator.update({k: v for k, v in _plain_settings(trained).items() if k not in changed})
    attached = overrides.get('model.enhancer.checkpoint')
    if config.model.get('enhancer'):
        config.model.enhancer.checkpoint = attached  # stage one's file, which a resolved config names, is outdated
    source = open_checkpoint(attached) if attached else checkpoint
    adopt_enhancer_settings(config, source)
    adopt_prefilters(config, source if has_prefilter(source) else checkpoint, overrides)


def expand_enhancer_setting(config: Config) -> None:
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
