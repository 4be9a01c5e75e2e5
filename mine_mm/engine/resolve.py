"""Turning a config and a data folder into an ordinary config, which the toolboxes' own scripts take as it is."""

import importlib
from collections.abc import Sequence
from pathlib import Path

from mmengine.config import Config

from mine_mm.data.naming import SPLITS
from mine_mm.data.own_files import OwnFiles
from mine_mm.data.records import DataIndex
from mine_mm.data.splits import write_split_lists
from mine_mm.errors import UserError

from .checkpoints import open_checkpoint, replacing
from .console import say
from .data_source import DataSource, indexes, read_source
from .enhancer_setting import adopt_enhancer_settings, expand_enhancer_setting
from .fine_tuning import adopt_class_channels, adopt_threshold, starting_checkpoint
from .fusion_setting import fusion_step, settle_fusion
from .prefilter_settings import adopt_prefilters, expand_prefilter_settings
from .preflight import check_anchor_size, check_batch_size, check_partial_labels
from .toolboxes import TOOLBOXES, dicts_in, set_num_classes, toolbox_of

DATASET_SETTINGS = ('indices', 'serialize_data', 'max_refetch', 'mosaic_pool')


def names_data(config: Config) -> bool:
    """Whether the data comes from the `data` setting, and not from data sets that the config spells out."""
    return config.get('data') is not None


def source_of(config: Config) -> DataSource:
    setting = dict(config.data)
    if not setting.get('classes') and (named := (config.get('metainfo') or {}).get('classes')):
        setting['classes'] = named
    if config.get('fusion'):
        if config.get('default_scope') != 'mmdet':
            raise UserError('Only a detector takes fused frames. Drop the fusion setting.')
        setting['sequences'] = True
    return DataSource.from_setting(setting)


def index_data(config: Config, source: DataSource) -> DataIndex:
    """Read the data, and say what was found and what was left out."""
    toolbox = toolbox_of(config)
    if source.classes and config.default_scope == 'mmagic':
        raise UserError('An enhancer has no classes. Leave out --classes.')
    indexes.clear()
    index = read_source(toolbox.reader, source)
    counts = ', '.join(f'{len(records)} {split}' for split, records in index.splits.items())
    roots = ', '.join(str(part.root) for part in getattr(index, 'parts', [index]))
    say(f'Data: {roots} ({index.format}): {counts}. {"Classes: " * bool(index.classes)}{", ".join(index.classes)}')
    for line in [*index.notes, *(f'Skipped: {problem}' for problem in index.problems)]:
        say(line)
    return index


def _list_folders(folder: Path, count: int) -> list[Path]:
    return [folder] if count == 1 else [folder / str(number + 1) for number in range(count)]


def recorded_lists(folder: Path, count: int) -> dict[str, list[Path]]:
    """The `data` settings that name what `record_split` wrote for `count` folders, if it did."""
    lists = {f'{split}_list': [own / f'{split}.txt' for own in _list_folders(folder, count)] for split in SPLITS}
    return {key: files for key, files in lists.items() if all(map(Path.is_file, files))}


def record_split(config: Config, source: DataSource, index: DataIndex, folder: Path) -> DataSource:
    """Write the splits of `index` as lists in `folder`, and give the source that reads exactly those."""
    parts = getattr(index, 'parts', [index])
    for part, own in zip(parts, _list_folders(folder, len(parts)), strict=True):
        with OwnFiles('split', own, [f'{split}.txt' for split in SPLITS], '--work-dir or --out').writing():
            write_split_lists(part, own)
    source = DataSource.from_setting(source.to_setting() | recorded_lists(folder, len(parts)))
    indexes[toolbox_of(config).reader, source] = index
    return source


def bind_loop(
    config: Config, source: DataSource, index: DataIndex, loop: str, split: str, classes: Sequence[str]
) -> None:
    """Point the `train`, `val` or `test` loop at a split."""
    toolbox, loader = toolbox_of(config), config[f'{loop}_dataloader']
    inner = loader.dataset
    while 'dataset' in inner:  # wrappers, such as RepeatDataset, stay
        inner = inner.dataset
    kept = {key: inner[key] for key in ('pipeline', *DATASET_SETTINGS) if key in inner}
    inner.clear()
    inner.update(type=toolbox.dataset, data=source.to_setting(), split=split, test_mode=loop != 'train', **kept)
    if classes:
        config.metainfo = inner.metainfo = dict(classes=tuple(classes))
        set_num_classes(config, len(classes))
    if config.get('degradation') and loop == 'train':
        inner.degradation = config.degradation
    elif config.get('degradation'):
        config.setdefault('default_hooks', {})['degraded'] = dict(type='DegradedScoresHook')
    if fusion := fusion_step(config, index):
        inner.fusion = fusion
    metrics = [part.get('type') for part in dicts_in(config.get(f'{loop}_evaluator'))]
    if loop != 'train' and toolbox.metric not in metrics:
        config[f'{loop}_evaluator'] = dict(type=toolbox.metric)
    toolbox.finish(config, index, split, loop)


def resolve_for_training(config: Config, splits_folder: Path) -> None:
    """Bind every loop to the data. A split that had to be made is recorded in `splits_folder`."""
    if config.model.get('enhancer'):
        file = config.model.enhancer.get('checkpoint') or config.get('load_from')
        if file and '://' not in file:
            adopt_enhancer_settings(config, checkpoint := open_checkpoint(file))
            adopt_prefilters(config, checkpoint, config)
    resolve_components(config)
    check_batch_size(config)
    check_anchor_size(config)
    adopt_class_channels(config, start := starting_checkpoint(config))
    adopt_threshold(config, start)
    if not names_data(config):
        _check_own_datasets(config)
        return
    source = source_of(config)
    index = index_data(config, source)
    if not index.splits.get('train'):
        raise UserError(f'{source.root} has no usable train images. Name some with --train-list.')
    check_partial_labels(config, index)
    if index.split_was_made:
        source = record_split(config, source, index, splits_folder)
        say(f'The split is recorded in {splits_folder}.')
    config.data = source.to_setting()
    settle_fusion(config, index)
    scored = [split for split in ('test', 'val') if index.splits.get(split)]
    for loop, split in dict(train='train', val='val', test=next(iter(scored), 'test')).items():
        if split in ('train', *scored) and config.get(f'{loop}_dataloader'):
            bind_loop(config, source, index, loop, split, index.classes)
        else:
            config.update({f'{loop}_{part}': None for part in ('dataloader', 'evaluator', 'cfg')})


def _check_own_datasets(config: Config) -> None:
    """A data set that the config spells out still decides the number of classes."""
    if config.get('fusion'):
        raise UserError('The fusion setting needs the sequences that --data finds. Add --data PATH, or drop it.')
    if config.get('degradation'):
        raise UserError(
            'The degradation setting applies to what --data finds. Add --data PATH, or make it a pipeline step.'
        )
    for part in dicts_in(config.get('train_dataloader')):
        if classes := (part.get('metainfo') or {}).get('classes'):
            set_num_classes(config, len(classes))


def resolve_components(config: Config) -> None:
    """Everything that does not depend on the data: imports, the enhancer, the prefilters and our hooks."""
    module = TOOLBOXES[config.default_scope].module if config.get('default_scope') in TOOLBOXES else 'mine_mm.engine'
    importlib.import_module(module)
    imports = config.setdefault('custom_imports', {}).get('imports', [])
    config.custom_imports['imports'] = list(
        dict.fromkeys([module, *([imports] if isinstance(imports, str) else imports)])
    )
    expand_enhancer_setting(config)
    expand_prefilter_settings(config)

    hooks = config.setdefault('default_hooks', {})
    stock = hooks.get('checkpoint') or {}
    if stock.get('type') != 'LastAndBestHook':
        by_steps = not stock.get('by_epoch', True) and stock.get('interval', -1) > 0
        hooks['checkpoint'] = dict(type='LastAndBestHook', interval=stock['interval'] if by_steps else 1)
        if isinstance(stock.get('save_best'), str) and stock['save_best'] != 'auto' and not names_data(config):
            hooks['checkpoint'].update(metric=stock['save_best'], rule=stock.get('rule'))
    hooks.setdefault('curves', dict(type='CurvesHook'))
    if 'enhancer' in config.model:
        hooks.setdefault('enhancer', dict(type='FrozenEnhancerCheckHook'))


def write_config(config: Config, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(config.pretty_text, encoding='utf-8')
