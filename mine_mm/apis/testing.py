"""Testing: what `tools/test.py` and `mine-mm test` do."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process
from mmengine.evaluator import DumpResults

from mine_mm.checkpoints.format import classes_of, open_checkpoint, stamp_of
from mine_mm.config.checkpoint_settings import adopt_trained, trained_with
from mine_mm.config.components import resolve_components
from mine_mm.config.loading import load_config
from mine_mm.config.resolve import source_of
from mine_mm.config.stock_datasets import fit_stock_datasets
from mine_mm.config.toolboxes import TOOLBOXES, names_data, toolbox_of
from mine_mm.config.tta import with_test_time_augmentation
from mine_mm.config.walking import dicts_in, kind
from mine_mm.console import say
from mine_mm.data.output_folders import holding
from mine_mm.engine.runner.processes import from_main_process, joined
from mine_mm.engine.runner.runner import running
from mine_mm.engine.runner.work_dirs import keep_out_of_data
from mine_mm.errors import UserError
from mine_mm.evaluation.result_files import drop_degraded_report, free_folder, result_files

from .export_testing import as_checkpoint, use_exported_model
from .scored_data import bind_test_data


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
    """Score a checkpoint or an exported folder, and give the metrics. `out` is a pickle file for every prediction.

    With `show_dir` every result is drawn into that folder, and with `wait_time` it is shown for so many seconds.
    """
    is_export = checkpoint_path.is_dir()
    checkpoint = as_checkpoint(checkpoint_path) if is_export else open_checkpoint(checkpoint_path)
    image_size = overrides.get('image_size')
    if is_export:
        if tta or overrides.keys() & {'model.enhancer.checkpoint', 'classical'}:
            raise UserError(f'{checkpoint_path} is an export, and runs as it is. Leave out --tta and --enhancer.')
        overrides = {key: value for key, value in overrides.items() if key != 'image_size'}
    if out and out.suffix not in ('.pkl', '.pickle'):
        raise UserError(f'--out takes a .pkl file, and {out} is not one.')
    trained = trained_with(checkpoint)
    config = load_config(config_name, overrides, trained=trained)
    if (scope := trained.get('default_scope')) not in (None, config.get('default_scope')):
        raise UserError(
            f"The weights in {checkpoint_path} are an {scope} model's and do not fit {config.filename}. "
            'Use the config.py beside them.'
        )
    if not config.get('test_dataloader'):
        raise UserError(f'{config.filename} sets no test_dataloader, so it cannot test. Inherit from one that does.')
    default = Path('work_dirs', 'test', f'{checkpoint_path.absolute().parent.name}_{checkpoint_path.stem}')
    folder = Path(work_dir or free_folder(default)).absolute()
    config.update({f'{loop}_{part}': None for loop in ('train', 'val') for part in ('dataloader', 'cfg')})
    if tta and (show_dir or wait_time is not None):
        raise UserError('--tta draws no pictures. Leave out --show and --show-dir.')
    config.update(dict(val_evaluator=None, optim_wrapper=None, param_scheduler=None, resume=False))

    if names_data(config) and not work_dir:
        for part in source_of(config).parts:
            keep_out_of_data(folder, Path(part.root))

    def prepare() -> dict:
        stack.enter_context(holding(folder))
        for files in result_files(folder, out, show_dir):
            stack.enter_context(files.writing())
        if names_data(config):
            bind_test_data(config, checkpoint, folder)
        else:
            fit_stock_datasets(config, classes_of(checkpoint))
        _report_to(config, folder, stamp_of(checkpoint).get('threshold'))
        return config.to_dict()

    with joined(config, launcher), ExitStack() as stack:
        adopt_trained(config, checkpoint, overrides)
        resolve_components(config)
        config = Config(from_main_process(prepare), filename=config.filename)
        config.update(dict(work_dir=str(folder), load_from=str(checkpoint_path)))
        if is_export:
            use_exported_model(config, checkpoint_path, image_size)
        if tta:
            config = with_test_time_augmentation(config)
        else:
            _ask_for_pictures(
                config, stamp_of(checkpoint).get('threshold'), show_dir and show_dir.absolute(), wait_time
            )
        with running(config) as runner:
            if out:
                runner.test_evaluator.metrics.append(DumpResults(str(out)))
            metrics = runner.test()
        if is_main_process() and not config.get('degradation'):
            drop_degraded_report(folder)
        say(f'The results are in {folder}')
    return metrics


def _report_to(config: Config, folder: Path, threshold: float | None) -> None:
    for metric in dicts_in(config.get('test_evaluator')):
        if any(kind(metric) == toolbox.metric for toolbox in TOOLBOXES.values()):
            metric['out_dir'] = str(folder)
            if threshold is not None:
                metric.setdefault('threshold', threshold)


def _ask_for_pictures(config: Config, threshold: float | None, folder: Path | None, wait_time: float | None) -> None:
    out_dir = folder and str(folder)
    if 'data' in config:
        hook = dict(type=toolbox_of(config).pictures_hook, out_dir=out_dir, wait_time=wait_time)
        config.default_hooks['pictures'] = hook | ({} if threshold is None else dict(threshold=threshold))
    elif out_dir or wait_time is not None:  # the toolbox's own hook draws its own data sets
        if config.default_scope not in ('mmdet', 'mmseg') or not config.default_hooks.get('visualization'):
            raise UserError(f'{config.filename} has no visualization hook that --show or --show-dir can set. Add one.')
        config.default_hooks.visualization.update(draw=True, show=wait_time is not None, wait_time=wait_time or 0)
        config.visualizer.save_dir = out_dir
