"""YOLOv8's box loss, and which losses a CUDA graph can record."""

from mmdet.models.losses import CrossEntropyLoss, DistributionFocalLoss, weight_reduce_loss
from mmdet.registry import MODELS
from torch import Tensor, nn

from mine_mm.models.task_modules.yolov8_assigner import complete_iou


@MODELS.register_module()
class YOLOv8CIoULoss(nn.Module):
    """1 - CIoU of xyxy boxes. mmdet's `CIoULoss` waits for the host, and drops the aspect term under an IoU of 0.5."""

    def __init__(self, *, reduction: str = 'mean', loss_weight: float = 1.0) -> None:
        super().__init__()
        self.reduction, self.loss_weight = reduction, loss_weight

    def forward(
        self,
        pred: Tensor,
        target: Tensor,
        weight: Tensor | None = None,
        avg_factor: float | None = None,
        reduction_override: str | None = None,
    ) -> Tensor:
        loss = 1 - complete_iou(pred, target)
        weight = weight.mean(-1) if weight is not None and weight.ndim > loss.ndim else weight
        return self.loss_weight * weight_reduce_loss(loss, weight, reduction_override or self.reduction, avg_factor)


def is_recordable(loss: nn.Module) -> bool:
    """Whether the loss is known to keep its shapes, and to pass nothing between host and device. No subclass is."""
    if type(loss) is CrossEntropyLoss:
        return loss.class_weight is None  # it would copy them to the device at each step
    return type(loss) in (YOLOv8CIoULoss, DistributionFocalLoss)
