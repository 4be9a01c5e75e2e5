"""Refusing, before step one, a resolved config that would train to a wrong result."""

from mmengine.config import Config
from mmengine.registry import MODELS

from mine_mm.data.index import DataIndex
from mine_mm.errors import UserError

from .components import import_components
from .walking import dicts_in, value_at


def check_batch_size(config: Config) -> None:
    head = value_at(config.model, 'decode_head')
    if not isinstance(head, dict) or value_at(config, 'train_dataloader.batch_size') != 1:
        return
    from mmengine.dist import get_world_size  # torch, which resolving a config can do without

    norm = value_at(head, 'norm_cfg.type')
    pools = any(word in head.get('type', '') for word in ('ASPP', 'PSP', 'UPer'))
    if pools and (norm == 'BN' or (norm == 'SyncBN' and get_world_size() == 1)):
        raise UserError(
            f'{head["type"]} cannot train on a batch of one: it pools each map to one value, which its batch norm '
            'cannot normalise. Use --batch-size 2 or more, with a smaller --image-size if memory is short.'
        )


def check_anchor_size(config: Config) -> None:
    size = value_at(config, 'resolved_with.image_size')
    for part in dicts_in(config.model):
        if part.get('type') == 'SSDAnchorGenerator' and size and size != (wanted := part.get('input_size', size)):
            raise UserError(f"SSD's anchors are laid out for {wanted} pixels, not {size}. Leave out --image-size.")


def check_partial_labels(config: Config, index: DataIndex) -> None:
    """mmdet's own heads would teach a class as absent wherever a folder does not label it."""
    names = set(map(str.casefold, index.classes))
    if all(names <= set(map(str.casefold, part.classes)) for part in getattr(index, 'parts', ())):
        return
    import_components(config)
    with MODELS.switch_scope_and_registry(config.default_scope) as registry:
        head = registry.get(value_at(config.model, 'bbox_head.type') or '')
    if not hasattr(head, 'loss_by_objects'):
        raise UserError(
            "The folders label different classes, and only YOLOv8's heads can leave a class untaught in some images. "
            'Use a YOLOv8 config, or name with --classes those that every folder labels.'
        )
