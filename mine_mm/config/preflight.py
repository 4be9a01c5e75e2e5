"""Refusing, before step one, a resolved config that would train to a wrong result."""

from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import get_world_size
from mmengine.registry import MODELS

from mine_mm.checkpoints.format import classes_of, open_checkpoint, stamp_of
from mine_mm.console import say
from mine_mm.data.index import DataIndex
from mine_mm.errors import UserError

from .checkpoint_settings import starting_checkpoint
from .walking import dicts_in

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


def _at(settings: Any, dotted: str) -> Any:
    for key in dotted.split('.'):
        settings = (settings or {}).get(key)
    return settings


def _class_change(config: Config, checkpoint: dict) -> str | None:
    before, now = list(classes_of(checkpoint)), list(_at(config, 'metainfo.classes') or ())
    learnt = before if len(before) <= 20 else f'{len(before)} classes'
    return f'learnt {learnt}, and the data has {now}' if before and now and before != now else None


def check_batch_size(config: Config) -> None:
    head = _at(config.model, 'decode_head')
    if not isinstance(head, dict) or _at(config, 'train_dataloader.batch_size') != 1:
        return
    norm = _at(head, 'norm_cfg.type')
    pools = any(word in head.get('type', '') for word in ('ASPP', 'PSP', 'UPer'))
    if pools and (norm == 'BN' or (norm == 'SyncBN' and get_world_size() == 1)):
        raise UserError(
            f'{head["type"]} cannot train on a batch of one: it pools each map to one value, which its batch norm '
            'cannot normalise. Use --batch-size 2 or more, with a smaller --image-size if memory is short.'
        )


def check_anchor_size(config: Config) -> None:
    size = _at(config, 'resolved_with.image_size')
    for part in dicts_in(config.model):
        if part.get('type') == 'SSDAnchorGenerator' and size and size != (wanted := part.get('input_size', size)):
            raise UserError(f"SSD's anchors are laid out for {wanted} pixels, not {size}. Leave out --image-size.")


def check_partial_labels(config: Config, index: DataIndex) -> None:
    """mmdet's own heads would teach a class as absent wherever a folder does not label it."""
    names = set(map(str.casefold, index.classes))
    if all(names <= set(map(str.casefold, part.classes)) for part in getattr(index, 'parts', ())):
        return
    with MODELS.switch_scope_and_registry(config.default_scope) as registry:
        head = registry.get(_at(config.model, 'bbox_head.type') or '')
    if not hasattr(head, 'loss_by_objects'):
        raise UserError(
            "The folders label different classes, and only YOLOv8's heads can leave a class untaught in some images. "
            'Use a YOLOv8 config, or name with --classes those that every folder labels.'
        )


def check_resumable(config: Config, path: Path) -> None:
    checkpoint = open_checkpoint(path)
    if change := _class_change(config, checkpoint):
        raise UserError(f'{path} {change}. To learn other classes from its weights, use --weights, not --resume.')
    earlier = stamp_of(checkpoint).get('config')
    for key in FIXED_FOR_A_RUN if earlier else ():
        was, wanted = _at(earlier, key), _at(config.to_dict(), key)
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
    has_weights = _at(enhancer, 'checkpoint') or any(key.startswith('enhancer.') for key in checkpoint['state_dict'])
    if enhancer and enhancer.get('frozen', True) and not has_weights:
        first = 'lienet_cpu' if enhancer.get('type') == 'LIENet' else 'pfvnet-fast_dust_cpu'
        raise UserError(
            f'The enhancer is frozen but has no weights. Train it first, with `mine-mm train {first} --data PATH`, '
            f'and add --enhancer work_dirs/{first}/last.pth.'
        )
