"""Resolving the `fusion` setting, so that a model is always fed what it learnt from."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from mmengine.config import Config

from mine_mm.data.records import DataIndex
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion

from .checkpoints import stamp_of
from .console import say


def _set(config: Config, fusion: Fusion) -> None:
    config.fusion = dict(type='EntropyFrameFusion', **fusion.to_setting())


def adopt_fusion(config: Config, checkpoint: dict, overrides: Mapping[str, Any]) -> None:
    """Fuse as our checkpoint was trained, whatever the config says. Only `--cfg-options` outrank it."""
    if not (trained := stamp_of(checkpoint).get('config')) or 'fusion' in overrides:
        return
    changed = {key.removeprefix('fusion.'): value for key, value in overrides.items() if key.startswith('fusion.')}
    if trained.get('fusion') or changed:
        forgotten = dict(seconds=None) if 'spacing' in changed else {}
        _set(config, Fusion.from_setting({**(trained.get('fusion') or {}), **forgotten, **changed}))
    elif config.get('fusion'):
        say('The checkpoint learnt from single frames, so these are not fused.')
        _set(config, Fusion('none'))


def settle_fusion(config: Config, index: DataIndex) -> None:
    """Record with the model how its training frames are fused, and how many seconds apart."""
    if index.sequences and index.sequences.fused:
        say(f'The frames are fused already, by {index.sequences.fused.method}, and are not fused again.')
        _set(config, index.sequences.fused)
    elif index.sequences and config.get('fusion'):
        fusion = Fusion.from_setting(config.fusion)
        interval = index.sequences.interval(record.image for record in index.splits['train'])
        seconds = fusion.seconds or (interval and round(fusion.spacing * interval, 6))
        _set(config, dataclasses.replace(fusion, seconds=seconds))


def fusion_step(config: Config, index: DataIndex) -> dict | None:
    """The transform that a data set needs to feed the model of `config` from these frames, if any."""
    wanted = Fusion.from_setting(config.get('fusion') or dict(method='none'))
    if index.sequences and (done := index.sequences.fused):
        if config.get('fusion') and done.recipe != wanted.recipe:
            raise UserError(
                f'{index.root} is fused already, as {done.recipe}, and the model takes {wanted.recipe}. '
                'Name the frames that it was made from.'
            )
        return None
    if wanted.method == 'none':
        return None
    if config.get('degradation'):
        raise UserError('A degradation would treat each frame differently, and cannot go with fusion. Drop one.')
    if index.sequences and wanted.seconds:
        interval = index.sequences.interval(record.image for split in index.splits.values() for record in split)
        if interval and interval > 2 * wanted.seconds:
            say(f'Warning: the model fuses frames {wanted.seconds:g} s apart, and these are {interval:g} s apart.')
    return dict(type='EntropyFrameFusion', **wanted.to_setting())
