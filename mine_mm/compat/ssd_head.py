"""mmdet 3.3.0 looks at ``head.loss_cls`` when it predicts, and ``SSDHead`` has none."""

from mmdet.models.dense_heads import SSDHead
from torch import nn


def _loss_cls(head: nn.Module) -> nn.Module | None:
    return head._modules.get('loss_cls')


def repair() -> None:
    """Make ``loss_cls`` None on an SSD head, unless a subclass gave it one."""
    SSDHead.loss_cls = property(_loss_cls)
