"""Training: what `tools/train.py` and `mine-mm train` do."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process

from mine_mm.errors import UserError

from .checkpoints import classes_of, open_checkpoint, stamp_of
from .config_files import load_config
from .console import say
from .processes import for_this_machine, from_main_process, joined
from .resolve import names_data, resolve_components, resolve_for_training, source_of, write_config
from .runner import MineRunner
from .work_dirs import claim_work_dir, latest_run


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
    if names_data(config) and not resume:
        source_of(config)  # no folder is made for a run that names no data
    if amp:
        config.optim_wrapper.update(type='AmpOptimWrapper', loss_scale='dynamic')
    named = work_dir or config.get('work_dir')
    folder = Path(named or Path('work_dirs', Path(config.filename).stem)).absolute()
    if resume and not named:
        folder = latest_run(folder) if resume == 'auto' else Path(resume).absolute().parent
    checkpoint = resume and (folder / 'last.pth' if resume == 'auto' else Path(resume).absolute())
    if resume == 'auto' and not (folder / 'last.pth').is_file():
        say(f'{folder} has no last.pth to resume from, so training starts from the beginning.')
        checkpoint = None

    with joined(config, launcher), ExitStack() as stack:
        if is_main_process():
            own_run = bool(checkpoint and checkpoint.parent == folder)
            folder = stack.enter_context(claim_work_dir(folder, may_renumber=not (named or resume), resuming=own_run))
            if checkpoint:
                _continue_from(config, checkpoint)
            resolve_for_training(config, folder / 'splits')
            _check(config, checkpoint)
            write_config(config, folder / 'config.py')
        settings, folder = from_main_process((config.to_dict(), folder))
        config = Config(settings, filename=config.filename)
        resolve_components(config)
        config.work_dir = str(folder)
        if checkpoint:
            config.update(dict(resume=True, load_from=str(checkpoint)))
            config.model.get('enhancer', {}).pop('checkpoint', None)
        say(f'{"Resuming" if checkpoint else "Training"} in {folder}')
        MineRunner.from_cfg(for_this_machine(config)).train()
        say(f'Done. The checkpoints, curves.png and the full log are in {folder}')
    return folder


def _continue_from(config: Config, path: Path) -> None:
    """Take over the data and the split of the run that wrote `path`."""
    checkpoint = open_checkpoint(path)
    if 'optimizer' not in checkpoint:
        raise UserError(f'{path} holds no optimiser state. Resume from last.pth, or start from it with --weights.')
    earlier = stamp_of(checkpoint).get('config', {})
    if names_data(config) and 'data' in earlier:
        given = source_of(config).to_setting() if config.data.get('root') else dict(config.data)
        moved = given.get('root', earlier['data']['root']) != earlier['data']['root']
        lists = {f'{file.stem}_list': str(file) for file in (path.parent / 'splits').glob('*.txt')}
        kept = {key: value for key, value in earlier['data'].items() if not (moved and key.endswith('_list'))}
        config.data = {**kept, **lists, **{key: value for key, value in given.items() if value}}


def _check(config: Config, resumed: Path | None) -> None:
    """Refuse, before step one, what would train to a wrong result."""
    if not config.get('train_dataloader'):
        raise UserError(f'{config.filename} sets no train_dataloader, so it cannot train. Inherit from one that does.')
    if resumed:
        checkpoint = open_checkpoint(resumed)
        before, now = classes_of(checkpoint), tuple(config.get('metainfo', {}).get('classes', ()))
        if before and now and before != now:
            raise UserError(f'{resumed} learnt {list(before)}, and the data has {list(now)}. Use --weights instead.')
        earlier = stamp_of(checkpoint).get('config', {})
        for key in ('train_cfg.max_epochs', 'train_cfg.max_iters', 'train_dataloader.batch_size', 'test_pipeline'):
            was, wanted = (_at(settings, key) for settings in (earlier, config.to_dict()))
            if earlier and was != wanted:
                raise UserError(
                    f'{resumed} was trained with {key} = {was}, not {wanted}. Repeat the flags of that run, or name '
                    'its config.py as the config. To start a new schedule from its weights, use --weights.'
                )
        return
    start = config.get('load_from')
    weights = open_checkpoint(start)['state_dict'] if start and '://' not in start else {}
    enhancer = config.model.get('enhancer')
    if enhancer and enhancer.get('checkpoint'):
        open_checkpoint(enhancer.checkpoint)
    elif enhancer and enhancer.get('frozen', True) and not any(key.startswith('enhancer.') for key in weights):
        raise UserError(
            'The enhancer is frozen but has no weights. Train it first, with `mine-mm train lienet_cpu --data PATH`, '
            'and add --enhancer work_dirs/lienet_cpu/last.pth.'
        )


def _at(settings: Any, dotted: str) -> Any:
    for key in dotted.split('.'):
        settings = (settings or {}).get(key)
    return settings
