"""What a training takes over from the checkpoint that it starts from."""

import re
from collections.abc import Mapping, Sequence

from mmengine.config import Config
from torch import Tensor, nn

from .checkpoints import classes_of, open_checkpoint, stamp_of
from .toolboxes import dicts_in

# The layers that have rows for each class: ours, mmdet's dense heads' and RoI heads', and mmsegmentation's.
_CLASS_LAYER = re.compile(
    r'\.(class_branches\.\d+\.\d+|cls_convs\.\d+\.\d+|(conv|retina|rtm|gfl|atss|fc)_cls(\.\d+)?|fc_reg|conv_seg)\.(weight|bias)$'
)
NARROWEST_CLASS_BRANCH = 64  # YOLOv8's, in channels. With more classes than that it is as wide as their number.


def starting_checkpoint(config: Config) -> dict:
    """The local file that `load_from` names, or an empty checkpoint."""
    start = config.get('load_from')
    return open_checkpoint(start) if start and '://' not in start else dict(state_dict={})


def adopt_class_channels(config: Config, checkpoint: Mapping) -> None:
    """Keep YOLOv8's class branch as wide as COCO's 80 classes made it, or none of its weights would fit."""
    head = config.model.get('bbox_head')
    if isinstance(head, dict) and head.get('type') == 'YOLOv8Head':
        trained = stamp_of(checkpoint).get('config', {}).get('model', {}).get('bbox_head') or {}
        width = int(trained.get('class_channels') or min(len(classes_of(checkpoint)), 100))
        if width > NARROWEST_CLASS_BRANCH:
            head.setdefault('class_channels', width)


def adopt_threshold(config: Config, checkpoint: Mapping) -> None:
    """The start's threshold holds until a validation split is large enough to pick another."""
    if (threshold := stamp_of(checkpoint).get('threshold')) is not None:
        config.default_hooks['checkpoint']['threshold'] = threshold
        for metric in dicts_in(config.get('val_evaluator')):
            if metric.get('type') == 'DetectionMetric':
                metric['fallback_threshold'] = threshold


def with_classes(checkpoint: Mapping, model: nn.Module, classes: Sequence[str]) -> dict[str, Tensor]:
    """The checkpoint's weights, with each class's rows where `classes` has its name. New classes stay as they are."""
    weights, own = dict(checkpoint['state_dict']), model.state_dict()
    learnt, wanted = ([name.casefold() for name in names] for names in (classes_of(checkpoint), classes))
    shared = {new: learnt.index(name) for new, name in enumerate(wanted) if name in learnt}
    outputs = {layer for layer in model.modules() if isinstance(layer, nn.Conv2d | nn.Linear)}
    for key in filter(_CLASS_LAYER.search, weights.keys() & own.keys()) if learnt and wanted else ():
        old, new = weights[key], own[key].cpu().clone()
        if model.get_submodule(key.rpartition('.')[0]) not in outputs or old.shape[1:] != new.shape[1:]:
            continue
        rows = 4 if '.fc_reg.' in key else 1  # a box for each class
        for extra in (0, 1):  # a softmax has one more, the last, for the background
            anchors, rest = divmod(len(old), (len(learnt) + extra) * rows)
            if not rest and len(new) == anchors * (len(wanted) + extra) * rows and (rows == 1 or anchors == 1):
                places = shared | ({len(wanted): len(learnt)} if extra else {})
                source = old.unflatten(0, (anchors, -1, rows))[:, list(places.values())]
                new.unflatten(0, (anchors, -1, rows))[:, list(places)] = source.to(new)
                weights[key] = new
                break
    return weights
