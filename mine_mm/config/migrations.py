"""Bringing the model of a config that an earlier release stored up to date."""

from .walking import dicts_in

# YOLOv8's head in 0.1.0: each number became the weight of a loss.
HEAD_LOSSES: dict[str, tuple[str, dict]] = dict(
    class_weight=('loss_cls', dict(type='CrossEntropyLoss', use_sigmoid=True)),
    box_weight=('loss_bbox', dict(type='YOLOv8CIoULoss')),
    distribution_weight=('loss_dfl', dict(type='DistributionFocalLoss')),
)


def migrate(model: dict) -> None:
    for head in [part for part in dicts_in(model) if {'scale', 'num_classes'} <= part.keys()]:
        for old, (new, loss) in HEAD_LOSSES.items():
            if old in head:
                head[new] = {**(head.get(new) or loss), 'loss_weight': head.pop(old)}
