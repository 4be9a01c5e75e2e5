"""Keeping what a checkpoint knows of each class when a training starts from it."""

import re
from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from .format import classes_of

# The layers that have rows for each class: ours, mmdet's dense heads' and RoI heads', and mmsegmentation's.
_CLASS_LAYER = re.compile(
    r'\.(class_branches\.\d+\.\d+|cls_convs\.\d+\.\d+|(conv|retina|rtm|gfl|atss|fc)_cls(\.\d+)?|fc_reg|conv_seg)\.(weight|bias)$'
)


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
