"""Testing: what `tools/test.py` and `mine-mm test` do."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process
from mmengine.evaluator import DumpResults

from mine_mm.data.records import DataIndex
from mine_mm.data.splits import write_split_lists
from mine_mm.errors import UserError

from .checkpoints import classes_of, open_checkpoint, stamp_of
from .config_files import load_config
from .console import say
from .data_source import DataSource, read_source
from .processes import for_this_machine, from_main_process, joined
from .provenance import among
from .resolve import bind_loop, index_data, names_data, resolve_components, source_of
from .runner import MineRunner
from .toolboxes import dicts_in, toolbox_of
from .tta import with_test_time_augmentation


def test(
    config_name: str,
    checkpoint_path: Path,
    overrides: Mapping[str, Any],
    *,
    work_dir: Path | None = None,
    out: Path | None = None,
    tta: bool = False,
    show_dir: Path | None = None,
    wait_time: float | None = None,
    launcher: str = 'none',
) -> dict[str, float]:
    """Score a checkpoint, and give the metrics. `out` is a pickle file for every prediction.

    With `show_dir` every result is drawn into that folder, and with `wait_time` it is shown for so many seconds.
    """
    checkpoint = open_checkpoint(checkpoint_path)
    if out and out.suffix not in ('.pkl', '.pickle'):
        raise UserError(f'--out takes a .pkl file, and {out} is not one.')
    trained_with = stamp_of(checkpoint).get('config', {}).get('resolved_with', {})
    config = load_config(config_name, overrides, image_size=trained_with.get('image_size'))
    if not config.get('test_dataloader'):
        raise UserError(f'{config.filename} sets no test_dataloader, so it cannot test. Inherit from one that does.')
    default = Path('work_dirs', 'test', f'{checkpoint_path.absolute().parent.name}_{checkpoint_path.stem}')
    folder = Path(work_dir or default).absolute()
    config.update({f'{loop}_{part}': None for loop in ('train', 'val') for part in ('dataloader', 'cfg')})
    if tta and (show_dir or wait_time is not None):
        raise UserError('--tta draws no pictures. Leave out --show and --show-dir.')
    config.update(dict(val_evaluator=None, optim_wrapper=None, param_scheduler=None, resume=False))

    with joined(config, launcher):
        resolve_components(config)
        if names_data(config) and is_main_process():
            _bind_test_data(config, checkpoint, folder)
        config = Config(from_main_process(config.to_dict()), filename=config.filename)
        config.update(dict(work_dir=str(folder), load_from=str(checkpoint_path)))
        if tta:
            config = with_test_time_augmentation(config)
        else:
            _ask_for_pictures(config, stamp_of(checkpoint).get('threshold'), show_dir and show_dir.absolute(), wait_time)
        runner = MineRunner.from_cfg(for_this_machine(config))
        if out:
            runner.test_evaluator.metrics.append(DumpResults(str(out)))
        metrics = runner.test()
        say(f'The results are in {folder}')
    return metrics


def _ask_for_pictures(config: Config, threshold: float | None, folder: Path | None, wait_time: float | None) -> None:
    out_dir = folder and str(folder)
    if names_data(config):
        hook = dict(type=toolbox_of(config).pictures_hook, out_dir=out_dir, wait_time=wait_time)
        config.default_hooks['pictures'] = hook | ({} if threshold is None else dict(threshold=threshold))
    elif out_dir or wait_time is not None:  # the toolbox's own hook draws its own data sets
        if config.default_scope not in ('mmdet', 'mmseg') or not config.default_hooks.get('visualization'):
            raise UserError(f'{config.filename} has no visualization hook that --show or --show-dir can set. Add one.')
        config.default_hooks.visualization.update(draw=True, show=wait_time is not None, wait_time=wait_time or 0)
        config.visualizer.save_dir = out_dir


def _bind_test_data(config: Config, checkpoint: dict, folder: Path) -> None:
    facts, learnt = stamp_of(checkpoint), classes_of(checkpoint)
    given = config.data.get('classes')
    source = source_of(config)
    if given and learnt and set(source.classes or ()) != set(learnt):
        raise UserError(f'The checkpoint learnt {list(learnt)}, and the classes named are {given}. Leave those out.')
    if learnt:
        source = dataclasses.replace(source, classes=None)
    index = index_data(config, source)
    if learnt and index.classes:
        if not set(learnt) & set(index.classes):
            raise UserError(
                f'The checkpoint learnt {list(learnt)}, and {source.root} labels {list(index.classes)}. '
                'No name is in both. Name the right data, or rename its classes.'
            )
        if others := [name for name in index.classes if name not in learnt]:
            say(f'Not scored, since the checkpoint did not learn them: {", ".join(others)}.')

    source, split = _choose_split(source, index, facts, folder)
    index = read_source(toolbox_of(config).reader, source)
    _tell_what_was_seen(index, split, facts)
    bind_loop(config, source, index, 'test', split, learnt or index.classes)
    for metric in dicts_in(config.test_evaluator):
        if metric.get('type') == toolbox_of(config).metric:
            metric['out_dir'] = str(folder)
            if facts.get('threshold') is not None:
                metric.setdefault('threshold', facts['threshold'])


def _choose_split(source: DataSource, index: DataIndex, facts: dict, folder: Path) -> tuple[DataSource, str]:
    """The test split, or else val. Where the data has neither, every image that the checkpoint did not train on."""
    if index.splits.get('test'):
        return source, 'test'
    if index.splits.get('val') and not index.split_was_made:
        return source, 'val'
    records = [record for split in index.splits.values() for record in split]
    seen = among((record.image for record in records), facts.get('trained_on'))
    unseen = [record for record, known in zip(records, seen, strict=True) if not known]
    if not unseen:
        raise UserError(f'The checkpoint trained on every usable image of {source.root}. Name others with --test-list.')
    say(f'The data has no test split, so the test takes the {len(unseen)} images that the checkpoint is not known to have trained on.')
    lists = write_split_lists(dataclasses.replace(index, splits={'test': unseen}), folder / 'tested')
    return dataclasses.replace(source, train_list=None, val_list=None).with_split_lists(lists), 'test'


def _tell_what_was_seen(index: DataIndex, split: str, facts: dict) -> None:
    images = [record.image for record in index.splits[split]]
    say(f'Testing on the {split} split: {len(images)} images.')
    if trained := sum(among(images, facts.get('trained_on'))):
        say(f'Warning: the checkpoint trained on {trained} of them, so the scores are too high.')
    if picked := sum(among(images, facts.get('picked_on'))):
        say(
            f'Note: {picked} of them are the validation images on which training picked its best checkpoint and its '
            'threshold. A separate test split (--test-list) gives a fairer score.'
        )
