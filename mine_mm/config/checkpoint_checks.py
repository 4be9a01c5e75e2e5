"""Refusing, before step one, a run that does not fit the checkpoint that it starts or resumes from."""

from pathlib import Path

from mmengine.config import Config

from mine_mm.checkpoints.format import classes_of, open_checkpoint, stamp_of
from mine_mm.console import say
from mine_mm.errors import UserError

from .checkpoint_settings import starting_checkpoint
from .walking import value_at

FIXED_FOR_A_RUN = (
    'train_cfg.max_epochs',
    'train_cfg.max_iters',
    'train_cfg.minutes',
    'train_dataloader.batch_size',
    'resolved_with',
    'fusion',
    'degradation',
    'classical',
    'clahe',
)


def _class_change(config: Config, checkpoint: dict) -> str | None:
    before, now = list(classes_of(checkpoint)), list(value_at(config, 'metainfo.classes') or ())
    learnt = before if len(before) <= 20 else f'{len(before)} classes'
    return f'learnt {learnt}, and the data has {now}' if before and now and before != now else None


def check_resumable(config: Config, path: Path) -> None:
    checkpoint = open_checkpoint(path)
    if change := _class_change(config, checkpoint):
        raise UserError(f'{path} {change}. To learn other classes from its weights, use --weights, not --resume.')
    earlier = stamp_of(checkpoint).get('config')
    for key in FIXED_FOR_A_RUN if earlier else ():
        was, wanted = value_at(earlier, key), value_at(config.to_dict(), key)
        if (was or None) != (wanted or None):
            raise UserError(
                f'{path} was trained with {key} = {was}, not {wanted}. Repeat the flags of that run, or name its '
                'config.py as the config. To start a new schedule from its weights, use --weights.'
            )


def check_starting_weights(config: Config) -> None:
    checkpoint = starting_checkpoint(config)
    if change := _class_change(config, checkpoint):
        say(f'{config.load_from} {change}. The model keeps what it knows of each name, in any order.')
    check_frozen_enhancer(config, checkpoint)


def check_frozen_enhancer(config: Config, checkpoint: dict) -> None:
    enhancer = config.model.get('enhancer')
    has_weights = value_at(enhancer, 'checkpoint') or any(
        key.startswith('enhancer.') for key in checkpoint['state_dict']
    )
    if enhancer and enhancer.get('frozen', True) and not has_weights:
        first = 'lienet_cpu' if enhancer.get('type') == 'LIENet' else 'pfvnet-fast_dust_cpu'
        raise UserError(
            f'The enhancer is frozen but has no weights. Train it first, with `mine-mm train {first} --data PATH`, '
            f'and add --enhancer work_dirs/{first}/last.pth.'
        )
