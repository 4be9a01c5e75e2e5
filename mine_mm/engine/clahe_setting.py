"""Resolving the `clahe` setting, so that whatever runs a model equalises as its training did."""

from collections.abc import Mapping
from typing import Any

from mmengine.config import Config

from .checkpoints import stamp_of
from .toolboxes import dicts_in

TYPE = 'LuminanceCLAHE'


def adopt_clahe(config: Config, checkpoint: dict, overrides: Mapping[str, Any]) -> None:
    """Equalise as our checkpoint was trained, whatever the config says. Only `--cfg-options` outrank it."""
    if (trained := stamp_of(checkpoint).get('config')) and not any(key.split('.')[0] == 'clahe' for key in overrides):
        setting = trained.get('clahe')
        config.clahe = setting and dict(clip_limit=float(setting['clip_limit']), tiles=int(setting['tiles']))


def expand_clahe_setting(config: Config) -> None:
    """Put the transform right after the loading step of every pipeline, and so after any degradation."""
    if 'clahe' not in config:
        return
    if config.clahe:
        config.clahe = dict(clip_limit=2.0, tiles=8) | (dict(config.clahe) if isinstance(config.clahe, dict) else {})
    loaders = [config.get(f'{loop}_dataloader') for loop in ('train', 'val', 'test')]
    holders = [(part, 'pipeline') for part in dicts_in(loaders)]
    for holder, key in [*holders, *((config, f'{name}_pipeline') for name in ('train', 'test', 'tta'))]:
        if steps := [step for step in holder.get(key) or () if step['type'] != TYPE]:
            holder[key] = [steps[0], *([dict(type=TYPE, **config.clahe)] if config.clahe else []), *steps[1:]]
