"""Training: what `tools/train.py` and `mine-mm train` do."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mine_mm.checkpoints.format import open_checkpoint, stamp_of
from mine_mm.config.checkpoint_checks import check_resumable, check_starting_weights
from mine_mm.config.checkpoint_settings import adopt_trained, trained_with
from mine_mm.config.components import resolve_components
from mine_mm.config.data_source import absolute_paths
from mine_mm.config.files import write_config
from mine_mm.config.loading import load_config
from mine_mm.config.resolve import recorded_lists, resolve_for_training, source_of
from mine_mm.config.toolboxes import names_data
from mine_mm.console import say
from mine_mm.engine.runner.processes import from_main_process, joined
from mine_mm.engine.runner.runner import running
from mine_mm.engine.runner.work_dirs import claim_work_dir, keep_out_of_data, latest_run, run_files
from mine_mm.errors import UserError


def train(
    config_name: str,
    overrides: Mapping[str, Any],
    *,
    work_dir: Path | None = None,
    resume: str | None = None,
    amp: bool = False,
    launcher: str = 'none',
) -> Path:
    """Train, and give the run's folder. `resume` is a checkpoint, or `'auto'` for the last one of the run."""
    config = load_config(config_name, overrides)
    if not config.get('train_dataloader'):
        raise UserError(f'{config.filename} sets no train_dataloader, so it cannot train. Inherit from one that does.')
    if amp:
        config.optim_wrapper.update(type='AmpOptimWrapper', loss_scale='dynamic')
    named = work_dir or config.get('work_dir')
    folder = Path(named or Path('work_dirs', Path(config_name).name.removesuffix('.py'))).absolute()
    if resume and not named:
        folder = latest_run(folder) if resume == 'auto' else Path(resume).absolute().parent
    if names_data(config, ['train']) and not (named or resume):
        for part in source_of(config).parts:
            keep_out_of_data(folder, Path(part.root))
    checkpoint = (folder / 'last.pth' if resume == 'auto' else Path(resume).absolute()) if resume else None
    if resume == 'auto' and not (folder / 'last.pth').is_file():
        say(f'{folder} has no last.pth to resume from, so training starts from the beginning.')
        checkpoint = None

    def prepare() -> tuple[dict, Path]:
        own_run = bool(checkpoint and checkpoint.parent == folder)
        claimed = stack.enter_context(claim_work_dir(folder, may_renumber=not (named or resume), resuming=own_run))
        if own_run and checkpoint and not stamp_of(open_checkpoint(checkpoint)):  # another program's run
            run_files(claimed, ['curves.png']).check()
        if checkpoint:
            _continue_from(config, checkpoint)
        resolve_for_training(config, claimed / 'splits', resuming=bool(checkpoint))
        if checkpoint:
            check_resumable(config, checkpoint)
        else:
            check_starting_weights(config)
        recorded = run_files(claimed, ['config.py'])
        if own_run and recorded.foreign():
            say(f'{claimed / "config.py"} stays as it is. The checkpoints record the settings of this run.')
        else:
            with recorded.writing():
                write_config(config, claimed / 'config.py')
        stack.callback(run_files(claimed, ['curves.png', 'last_checkpoint']).record)
        return config.to_dict(), claimed

    with joined(config, launcher), ExitStack() as stack:
        settings, folder = from_main_process(prepare)
        config = Config(settings, filename=config.filename)
        resolve_components(config)
        config.work_dir = str(folder)
        if checkpoint:
            config.update(dict(resume=True, load_from=str(checkpoint)))
        say(f'{"Resuming" if checkpoint else "Training"} in {folder}')
        with running(config) as runner:
            runner.train()
        say(f'Done. The checkpoints, curves.png and the full log are in {folder}')
    return folder


def _continue_from(config: Config, path: Path) -> None:
    """Take over the data and the split of the run that wrote `path`."""
    checkpoint = open_checkpoint(path)
    if 'optimizer' not in checkpoint:
        raise UserError(f'{path} holds no optimiser state. Resume from last.pth, or start from it with --weights.')
    adopt_trained(config, checkpoint, resuming=True)
    earlier = trained_with(checkpoint)
    if names_data(config) and (earlier.get('data') or {}).get('root'):
        given = dict(config.get('data') or {})
        given = source_of(config).to_setting() if given.get('root') else given
        roots = absolute_paths(given.get('root') or earlier['data']['root'])
        moved = roots != absolute_paths(earlier['data']['root'])
        lists = {  # where the run's own lists lie now
            key: files
            for key, files in recorded_lists(path.parent / 'splits', len(roots)).items()
            if Path(absolute_paths(earlier['data'].get(key))[0] or '').match(str(files[0].relative_to(path.parent)))
        }
        kept = {key: value for key, value in earlier['data'].items() if not (moved and key.endswith('_list'))}
        config.data = {**kept, **lists, **{key: value for key, value in given.items() if value}}
