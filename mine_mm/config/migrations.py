"""Bringing the model of a config that an earlier release stored up to date."""

from typing import Any

from .walking import dicts_in

FORMAT_VERSION = 2  # of a resolved config

# YOLOv8's head in 0.1.0: each number became the weight of a loss.
HEAD_LOSSES: dict[str, tuple[str, dict]] = dict(
    class_weight=('loss_cls', dict(type='CrossEntropyLoss', use_sigmoid=True)),
    box_weight=('loss_bbox', dict(type='YOLOv8CIoULoss')),
    distribution_weight=('loss_dfl', dict(type='DistributionFocalLoss')),
)


def upgrade_resolved(settings: Any) -> None:
    """A run's config.py, or a child of one, keeps meaning the model that it meant when it was written."""
    if 'resolved_with' in settings and settings.get('format_version', 1) == 1:
        from mine_mm.checkpoints.migrations import upgrade_from_format_1  # torch, which other configs do without

        upgrade_from_format_1(dict(model=settings['model']))
    settings['format_version'] = FORMAT_VERSION


def migrate(model: dict) -> None:
    for head in [part for part in dicts_in(model) if {'scale', 'num_classes'} <= part.keys()]:
        for old, (new, loss) in HEAD_LOSSES.items():
            if old in head:
                head[new] = {**(head.get(new) or loss), 'loss_weight': head.pop(old)}
