"""Resolving the `classical` and `clahe` settings, so that whatever runs a model filters as its training did."""

from collections.abc import Mapping
from typing import Any

from mmengine.config import Config

from mine_mm.imaging.classical import classical_enhancer

from .checkpoints import stamp_of
from .toolboxes import dicts_in

KEYS = ('classical', 'clahe')
TYPES = ('ClassicalEnhancer', 'LuminanceCLAHE')


def prefilter_steps(classical: str | None, clahe: Mapping[str, Any] | None) -> list[dict]:
    return [
        *([dict(type='ClassicalEnhancer', method=classical)] if classical else []),
        *([dict(type='LuminanceCLAHE', **clahe)] if clahe else []),
    ]


def has_prefilter(checkpoint: dict) -> bool:
    return any(map(stamp_of(checkpoint).get('config', {}).get, KEYS))


def adopt_prefilters(config: Config, checkpoint: dict, kept: Mapping[str, Any]) -> None:
    """Filter as our checkpoint was trained, whatever the config says, but for the settings that `kept` names."""
    if not (trained := stamp_of(checkpoint).get('config')):
        return
    classical, clahe = map(trained.get, KEYS)
    clahe = clahe and dict(clip_limit=float(clahe['clip_limit']), tiles=int(clahe['tiles']))
    for key, value in dict(classical=classical and str(classical), clahe=clahe).items():
        if (value or key in config) and not any(name.split('.')[0] == key for name in kept):
            config[key] = value


def expand_prefilter_settings(config: Config) -> None:
    """Put the transforms right after the loading step of every pipeline, and so after any degradation."""
    if not any(key in config for key in KEYS):
        return
    if config.get('classical'):
        classical_enhancer(config.classical)
    if config.get('clahe'):
        config.clahe = dict(clip_limit=2.0, tiles=8) | (dict(config.clahe) if isinstance(config.clahe, dict) else {})
    loaders = [config.get(f'{loop}_dataloader') for loop in ('train', 'val', 'test')]
    holders = [(part, 'pipeline') for part in dicts_in(loaders)]
    for holder, key in [*holders, *((config, f'{name}_pipeline') for name in ('train', 'test', 'tta'))]:
        if steps := [step for step in holder.get(key) or () if step['type'] not in TYPES]:
            holder[key] = [steps[0], *prefilter_steps(*map(config.get, KEYS)), *steps[1:]]
