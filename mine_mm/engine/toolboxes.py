"""How a user's data goes into each toolbox's config. It names components and imports none."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mmengine.config import Config

from mine_mm.data.detection import read_detection_data
from mine_mm.data.pairs import read_image_data
from mine_mm.data.records import DataIndex
from mine_mm.errors import UserError


def dicts_in(value: Any) -> Iterator[dict]:
    """Every dict in a setting, at any depth."""
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from dicts_in(item)


def set_num_classes(config: Config, count: int) -> None:
    for part in dicts_in(config.model):
        if 'num_classes' in part:
            part['num_classes'] = count


def _finish_detection(config: Config, index: DataIndex, split: str, loop: str) -> None:
    if loop == 'val' and config.val_cfg.get('type', 'ValLoop') == 'ValLoop':
        config.val_cfg.type = 'ValLoopWithLoss'


def _finish_enhancement(config: Config, index: DataIndex, split: str, loop: str) -> None:
    # mmagic's loops take only its own evaluator, and its timer and log processor only those loops.
    config[f'{loop}_cfg'] = dict(type=f'{loop.title()}Loop')
    config.default_hooks['timer'] = dict(type='mmengine.IterTimerHook')
    config.setdefault('log_processor', {})['type'] = 'mmengine.LogProcessor'
    if not (config.get('degradation') or all(record.reference for record in index.splits[split])):
        dataset = config[f'{loop}_dataloader'].dataset
        dataset.pipeline = [step for step in dataset.pipeline if step.get('key') != 'gt']


class Toolbox(NamedTuple):
    """`finish` fits a config's `val` or `test` loop to the split that it scores."""

    module: str
    reader: Callable[..., DataIndex]
    dataset: str
    metric: str
    pictures_hook: str
    finish: Callable[[Config, DataIndex, str, str], None]


TOOLBOXES = {
    'mmdet': Toolbox(
        'mine_mm.det',
        read_detection_data,
        'LabelledImages',
        'DetectionMetric',
        'DetectionPicturesHook',
        _finish_detection,
    ),
    'mmagic': Toolbox(
        'mine_mm.magic',
        read_image_data,
        'ImagePairs',
        'EnhancementMetric',
        'EnhancementPicturesHook',
        _finish_enhancement,
    ),
}


def toolbox_of(config: Config) -> Toolbox:
    scope = config.get('default_scope')
    if scope not in TOOLBOXES:
        raise UserError(
            f'--data works with configs whose default_scope is {" or ".join(TOOLBOXES)}, and that of '
            f'{config.filename} is {scope}. Leave it out, and name the data set in the config.'
        )
    return TOOLBOXES[scope]
