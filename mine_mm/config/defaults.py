"""What takes the place of a toolbox's own data set, evaluator, loop and checkpoint hook, where the user wrote none."""

from collections.abc import Set
from pathlib import Path

from mmengine.config import Config

from mine_mm.console import say
from mine_mm.errors import UserError

from .toolboxes import TOOLBOXES, is_ours, toolbox_of
from .walking import LOOPS, datasets_in, dicts_in, kind, place_of

PLACES = {'data_root', 'ann_file', 'data_prefix'}
ANY_DATASETS = ('pipeline', 'indices', 'serialize_data', 'max_refetch')
OUR_DATASETS = ('data', 'split', 'fusion', 'degradation', 'mosaic_pool')
OUR_HOOKS = ('metric', 'threshold')


def fill_defaults(config: Config, written: Set[str]) -> None:
    """`written` are the keys that the user's own files and flags set."""
    root = (config.get('data') or {}).get('root')
    for loop in LOOPS:
        for dataset in datasets_in(config, loop):
            if is_ours(dataset) and (places := sorted(dataset.keys() & PLACES & written)):
                raise UserError(
                    f'{config.filename} sets {", ".join(places)} for the {dataset.type} of {loop}_dataloader, which '
                    "reads only what --data names. Add the data set's type, such as type='CocoDataset', or use --data."
                )
            if not is_ours(dataset) and dataset.keys() & PLACES:
                is_kept = not root or (place_of(dataset).exists() and written & PLACES)
                if not is_kept and written & PLACES:
                    say(f'{loop}_dataloader reads {root}, since there is no {place_of(dataset)}.')
                for key in OUR_DATASETS if is_kept else dataset.keys() - set(ANY_DATASETS):
                    dataset.pop(key, None)
                dataset.setdefault('type', None if is_kept else toolbox_of(config).dataset)
        takes_data = any(map(is_ours, datasets_in(config, loop)))
        if loop != 'train' and (takes_data or config.get('runner_type') == 'UnresolvedConfig'):
            _fill_scoring(config, loop, written, takes_data=takes_data)
    named = [dataset for loop in LOOPS for dataset in datasets_in(config, loop)]
    if root and named and not any(map(is_ours, named)):
        raise UserError(
            f'The data is named twice: as {root}, and in {config.filename} as a {named[0].type} at '
            f'{place_of(named[0])}. Leave out --data and data.root, or that data set.'
        )
    _fill_checkpoint_hook(config, is_written={'default_hooks', 'checkpoint'} <= written)
    _fill_timed_loop(config)


def _fill_timed_loop(config: Config) -> None:
    if not (loop := config.get('train_cfg') or {}).get('minutes'):
        return
    if 'max_iters' in loop:
        raise UserError(f'{config.filename} counts steps, and only epochs can be fitted to a time. Drop the minutes.')
    if loop.pop('by_epoch', None) or loop.get('type') == 'EpochBasedTrainLoop':
        loop['type'] = 'TimedTrainLoop'


def _fill_scoring(config: Config, loop: str, written: Set[str], *, takes_data: bool) -> None:
    if config.get('default_scope') not in TOOLBOXES or not config.get(f'{loop}_dataloader'):
        return
    metrics, ours = list(dicts_in(config.get(f'{loop}_evaluator'))), toolbox_of(config).metric
    if not (metrics and f'{loop}_evaluator' in written) and ours not in map(kind, metrics):
        config[f'{loop}_evaluator'], metrics = dict(type=ours), []
    for metric in metrics if takes_data else ():
        if (file := metric.pop('ann_file', None)) and Path(file).exists():
            raise UserError(
                f'{loop}_evaluator scores against {file}, and {loop}_dataloader reads what --data names. '
                'Leave out that ann_file, or give the loader a CocoDataset of it.'
            )
    is_plain = (config.get('val_cfg') or {}).get('type', 'ValLoop') == 'ValLoop' and 'val_cfg' not in written
    if loop == 'val' and config.default_scope == 'mmdet' and is_plain:
        config.val_cfg = dict(config.get('val_cfg') or {}, type='ValLoopWithLoss')


def _fill_checkpoint_hook(config: Config, *, is_written: bool) -> None:
    """mmengine's hook runs if the user wrote it or any of its settings. Ours then runs just ahead of it."""
    hooks = config.setdefault('default_hooks', {})
    if is_written and 'checkpoint' in hooks and not hooks['checkpoint']:
        return
    hook = hooks.get('checkpoint') or {}
    is_stock = kind(hook) != 'LastAndBestHook'
    if not is_stock and hook.keys() <= {'type', 'interval', 'rule', 'priority', *OUR_HOOKS}:
        return
    ours = dict(type='LastAndBestHook', **{key: hook.pop(key) for key in OUR_HOOKS if key in hook})
    by_epoch = 'max_iters' not in (config.get('train_cfg') or {})
    if not by_epoch and hook.get('interval', -1) > 0:
        ours['interval'] = hook['interval']
    if not is_written:
        hooks['checkpoint'] = ours
        return
    if isinstance(hook.get('save_best'), str) and hook['save_best'] != 'auto':
        ours = dict(metric=hook['save_best'], rule=hook.get('rule')) | ours
    hooks['last_and_best'] = {**ours, 'priority': 89, **hooks.get('last_and_best', {})}
    if not is_stock:
        hooks['checkpoint'] = {'interval': 1, 'by_epoch': by_epoch, **hook, 'type': 'CheckpointHook'}
