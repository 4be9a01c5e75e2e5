"""Fitting the `fusion` setting to the frames that the data holds."""

import dataclasses

from mmengine.config import Config

from mine_mm.console import say
from mine_mm.data.index import DataIndex
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion

from .step_settings import FUSION, placed_fusions, step_of
from .walking import LOOPS


def record_fusion(config: Config, index: DataIndex) -> None:
    """Record with the model how its training frames are fused, and how many seconds apart."""
    if not index.sequences:
        return
    if index.sequences.fused:
        say(f'The frames are fused already, by {index.sequences.fused.method}, and are not fused again.')
        if (named := config.get('fusion')) and Fusion.from_setting(named).method != index.sequences.fused.method:
            return  # binding a loop then stops, and shows both
        config.fusion = dict(type=FUSION, **index.sequences.fused.to_setting())
        return
    interval = index.sequences.interval(record.image for record in index.splits['train'])
    for step in filter(
        None, [config.get('fusion'), *(each for loop in LOOPS for each in placed_fusions(config, loop))]
    ):
        fusion = Fusion.from_setting(step)
        seconds = fusion.seconds or (interval and round(fusion.spacing * interval, 6))
        step.update(type=FUSION, **dataclasses.replace(fusion, seconds=seconds).to_setting())


def fusion_for(config: Config, index: DataIndex, loop: str) -> dict | None:
    """The transform that a data set needs, besides its pipeline, to feed the model from these frames."""
    placed = placed_fusions(config, loop)
    wanted = Fusion.from_setting(config.get('fusion') or next(iter(placed), dict(method='none')))
    if index.sequences and (done := index.sequences.fused):
        if placed or (config.get('fusion') and done.recipe != wanted.recipe):
            raise UserError(
                f'{index.root} is fused already, as {done.recipe}, and the config fuses by {wanted.recipe}. '
                'Name the frames that it was made from.'
            )
        return None
    if index.sequences and wanted.method != 'none' and wanted.seconds:
        interval = index.sequences.interval(record.image for split in index.splits.values() for record in split)
        if interval and interval > 2 * wanted.seconds:
            say(f'Warning: the model fuses frames {wanted.seconds:g} s apart, and these are {interval:g} s apart.')
    return None if placed or wanted.method == 'none' else step_of('fusion', config.fusion)
