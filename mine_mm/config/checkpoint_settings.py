"""What a checkpoint supplies: the settings that its weights were trained with, where the config leaves them unset."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mine_mm.checkpoints.format import can_open, open_checkpoint, stamp_of
from mine_mm.checkpoints.weights import widened_class_branch
from mine_mm.console import say
from mine_mm.models.enhancers import ENHANCERS

from .step_settings import TYPES, setting_in
from .walking import dicts_in


def trained_with(checkpoint: Mapping) -> dict:
    return stamp_of(checkpoint).get('config', {})


def starting_checkpoint(config: Config) -> dict:
    """The file that `load_from` names, or an empty checkpoint."""
    start = config.get('load_from')
    return open_checkpoint(start) if start and can_open(start) else dict(state_dict={})


def _warn_if_other(name: str, ours: Any, theirs: Any) -> None:
    if (
        json.dumps(ours, sort_keys=True, default=str) != json.dumps(theirs, sort_keys=True, default=str)
        and ours != theirs
    ):
        say(f'Warning: {name} is {ours}, and the weights were trained with {theirs}.')


def _fill(name: str, ours: dict, theirs: Mapping[str, Any], skipped: Collection[str] = ()) -> None:
    """Only plain values are taken."""
    for key, value in theirs.items():
        items = value if isinstance(value, list | tuple) else [value]
        if (
            key not in skipped
            and not key.startswith('_')
            and all(isinstance(item, int | float | str) for item in items)
        ):
            _warn_if_other(f'{name}.{key}', ours.setdefault(key, value), value)


def _adopt_step(config: Config, trained: dict, key: str) -> None:
    if not trained:
        return
    ours, theirs = config.get(key), setting_in(trained, key)
    if key not in config and not setting_in(config, key):
        config.update({key: theirs} if theirs else {})
    elif isinstance(ours, dict) and theirs:
        outdated = dict(seconds='spacing', signed='method')  # what a change of the second voids
        _fill(key, ours, theirs, [k for k, v in outdated.items() if ours.get(v, theirs.get(v)) != theirs.get(v)])
    else:
        _warn_if_other(key, setting_in(config, key), theirs)


def _adopt_enhancer(config: Config, trained: dict) -> None:
    """The number of passes, for one, changes the output and no weight's shape.

    A checkpoint can name only one of our own enhancers. A host does not take stage one's `map_stride`, having its own.
    """
    model = trained.get('model', {})
    name = 'generator' if 'generator' in config.model else 'enhancer'
    ours, theirs = config.model.get(name), model.get('enhancer') or model.get('generator') or {}
    if ours and theirs.get('type') in tuple(ENHANCERS) and ours.setdefault('type', theirs['type']) == theirs['type']:
        _fill(
            f'model.{name}',
            ours,
            theirs,
            ['checkpoint', 'frozen', 'skip_in_training', 'pad_values', *['map_stride'] * (name not in model)],
        )


def _adopt_class_channels(config: Config, checkpoint: Mapping) -> None:
    """Keep YOLOv8's class branch as wide as COCO's 80 classes made it, or none of its weights would fit."""
    head = config.model.get('bbox_head')
    width = widened_class_branch(checkpoint.get('state_dict', {}))
    if width and isinstance(head, dict) and head.get('type') == 'YOLOv8Head':
        head.setdefault('class_channels', width)


def _is_start_of(trained: dict, file: str) -> bool:
    """Whether that training's enhancer started from `file`. A file that is gone is known by its folder and name."""
    start = (trained.get('model', {}).get('enhancer') or {}).get('checkpoint')
    if not isinstance(start, str):
        return False
    return Path(file).absolute() == Path(start).absolute() or (
        not Path(file).exists() and Path(file).parts[-2:] == Path(start).parts[-2:]
    )


def adopt_trained(
    config: Config, checkpoint: Mapping, overrides: Collection[str] = (), *, resuming: bool = False
) -> None:
    """For a test, a prediction or a resumed run. What the checkpoint's enhancer started from is not loaded over it."""
    trained = source = trained_with(checkpoint)
    file = (config.model.get('enhancer') or {}).get('checkpoint')
    if file and 'state_dict' in checkpoint and not resuming:  # an export has no weights to replace
        if 'model.enhancer.checkpoint' not in overrides and _is_start_of(trained, file):
            config.model.enhancer.checkpoint = None
        else:
            source = trained_with(open_checkpoint(file))
    _adopt_enhancer(config, source)
    has_prefilter = setting_in(source, 'classical') or setting_in(source, 'clahe')
    for key in TYPES:
        _adopt_step(config, source if has_prefilter and key != 'fusion' else trained, key)
    _adopt_class_channels(config, checkpoint)
    if resuming:
        _adopt_threshold(config, checkpoint)


def adopt_start(config: Config) -> None:
    """For a new training: from the enhancer's weights, and from those that it fine-tunes.

    `resolve_for_training` calls this only if the config names one of those two, because this module imports torch.
    """
    start = starting_checkpoint(config)
    if enhancer := config.model.get('enhancer'):
        file = enhancer.get('checkpoint')
        trained = trained_with(open_checkpoint(file) if file else start)
        _adopt_enhancer(config, trained)
        for key in ('classical', 'clahe'):
            _adopt_step(config, trained, key)
    elif (config.model.get('generator') or {}).get('type') == 'PFVnet':  # whose Forward block has two forms
        _adopt_enhancer(config, trained_with(start))
    _adopt_class_channels(config, start)
    _adopt_threshold(config, start)


def _adopt_threshold(config: Config, checkpoint: Mapping) -> None:
    """The start's threshold holds until a validation split is large enough to pick another."""
    keys = dict(LastAndBestHook='threshold', DetectionMetric='fallback_threshold')
    if (threshold := stamp_of(checkpoint).get('threshold')) is not None:
        for part in dicts_in([config.default_hooks, config.get('val_evaluator')]):
            if part.get('type') in keys:
                part.setdefault(keys[part['type']], threshold)
