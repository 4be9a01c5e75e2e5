"""Filling in what follows from the data: the split of each loop, the classes and the number of steps."""

import math
from collections.abc import Sequence
from pathlib import Path

from mmengine.config import Config
from mmengine.registry import DATASETS, DefaultScope

from mine_mm.console import say
from mine_mm.data.index import DataIndex, write_split_lists
from mine_mm.data.naming import SPLITS
from mine_mm.data.own_files import OwnFiles
from mine_mm.errors import UserError

from .components import import_components, resolve_components
from .data_source import DataSource, indexes, read_source
from .frame_fusion import fusion_for, record_fusion
from .preflight import check_anchor_size, check_batch_size, check_partial_labels
from .scaling import stretch_schedule
from .step_settings import placed_fusions
from .stock_datasets import fit_stock_datasets
from .toolboxes import is_ours, names_data, toolbox_of
from .walking import LOOPS, datasets_in, place_of, set_num_classes, value_at


def finds_data(config: Config) -> bool:
    """Whether there is data to fill the config in from: what `data` names, or a toolbox's own data set that exists."""
    if (config.get('data') or {}).get('root'):
        return True
    return all(not is_ours(each) and place_of(each).exists() for each in datasets_in(config, 'train'))


def source_of(config: Config) -> DataSource:
    setting = dict(config.get('data') or {})
    if not setting.get('classes') and (named := (config.get('metainfo') or {}).get('classes')):
        setting['classes'] = named
    if config.get('fusion') or any(placed_fusions(config, loop) for loop in LOOPS):
        if config.get('default_scope') != 'mmdet':
            raise UserError('--data reads sequences only for a detector. Drop the fusion.')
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
    fusion = fusion_for(config, index, loop)
    for dataset in filter(is_ours, datasets_in(config, loop)):
        dataset.data = source.to_setting()  # `update` would merge it with an earlier one
        dataset.update(split=split, test_mode=loop != 'train')
        if classes:
            config.metainfo = dataset.metainfo = dict(classes=tuple(classes))
            set_num_classes(config, len(classes))
        if config.get('degradation') and loop == 'train':
            dataset.degradation = config.degradation
        if fusion:
            dataset.fusion = fusion
    toolbox_of(config).finish(config, index, split, loop)


def resolve_for_training(
    config: Config, splits_folder: Path, *, resuming: bool = False, with_imports: bool = True
) -> None:
    """Bind every loop to the data. A split that had to be made is recorded in `splits_folder`."""
    if not resuming and (config.get('load_from') or value_at(config.model, 'enhancer.checkpoint')):
        from .checkpoint_settings import adopt_start  # torch, which resolving a config can do without

        adopt_start(config)
    resolve_components(config, with_imports=with_imports)
    check_batch_size(config)
    check_anchor_size(config)
    fit_stock_datasets(config)
    if names_data(config, ['train'] if not (config.get('data') or {}).get('root') else LOOPS):
        _bind_loops(config, splits_folder)
    for loop in ('val', 'test'):
        if all(is_ours(each) and 'data' not in each for each in datasets_in(config, loop)):
            config.update({f'{loop}_{part}': None for part in ('dataloader', 'evaluator', 'cfg')})
            if loop == 'val':
                say('Nothing is validated: no val images are named.')
    if {'max_iters', 'max_epochs'} <= (config.get('train_cfg') or {}).keys():
        _count_in_steps(config)


def _bind_loops(config: Config, splits_folder: Path) -> None:
    source = source_of(config)
    index = index_data(config, source)
    if not index.splits.get('train'):
        raise UserError(f'{source.root} has no usable train images. Name some with --train-list.')
    check_partial_labels(config, index)
    if index.split_was_made:
        source = record_split(config, source, index, splits_folder)
        say(f'The split is recorded in {splits_folder}.')
    config.data = source.to_setting()
    record_fusion(config, index)
    for loop, split in dict(train='train', val='val', test='test' if index.splits.get('test') else 'val').items():
        if not names_data(config, [loop]):
            for dataset in datasets_in(config, loop):
                say(f'{loop}_dataloader keeps its {dataset.type}.')
        elif index.splits.get(split):
            bind_loop(config, source, index, loop, split, index.classes)
        else:
            for dataset in datasets_in(config, loop):
                dataset.pop('data', None)


def _count_in_steps(config: Config) -> None:
    """Turn `--epochs` into the length of a loop that counts steps."""
    from mmengine.dist import get_world_size

    import_components(config)
    with DefaultScope.overwrite_default_scope(config.get('default_scope')):
        count = len(DATASETS.build(config.train_dataloader.dataset))
    steps = config.train_cfg.pop('max_epochs') * math.ceil(
        count / config.train_dataloader.batch_size / get_world_size()
    )
    stretch_schedule(config, config.train_cfg.max_iters, steps, by_epoch=False)
    config.train_cfg.max_iters = steps
