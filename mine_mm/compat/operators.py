"""mmcv's compiled operators, on torchvision and torch.

The signatures are those by which ``mmcv.ops`` calls ``mmcv._ext``: results go into a tensor that the caller made.
"""

import torch
import torch.nn.functional as F
import torchvision
from torch import Tensor

from mine_mm.errors import UserError

AVERAGE_POOLING = 1


def needs_compiled_mmcv(operator: str) -> UserError:
    """Make the error for an operator that is not bridged."""
    return UserError(
        f'This model needs the mmcv operator {operator}, and the installed mmcv-lite has no compiled operators. '
        'Choose a model without it, or use an environment with compiled mmcv (see docs/install.md).'
    )


def _at_least_fp32(tensor: Tensor) -> Tensor:
    """Widen half precision, which cannot hold pixel coordinates and lacks CPU kernels."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    """Return the indices of the kept boxes, best first. An ``offset`` of 1 counts the far edge as a pixel."""
    boxes = _at_least_fp32(boxes)
    return torchvision.ops.nms(boxes + boxes.new_tensor([0, 0, offset, offset]), scores.to(boxes), iou_threshold)


def roi_align_forward(
    features: Tensor,
    rois: Tensor,
    output: Tensor,
    argmax_y: Tensor,
    argmax_x: Tensor,
    *,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    """Pool ``features`` (N, C, H, W) over ``rois`` (K, 5) into ``output`` (K, C, height, width)."""
    if pool_mode != AVERAGE_POOLING:
        raise needs_compiled_mmcv("roi_align with pool_mode='max'")
    features = _at_least_fp32(features)
    output.copy_(
        torch.ops.torchvision.roi_align(
            features, rois.to(features), spatial_scale, aligned_height, aligned_width, sampling_ratio, aligned
        )
    )


def roi_align_backward(
    grad_output: Tensor,
    rois: Tensor,
    argmax_y: Tensor,
    argmax_x: Tensor,
    grad_input: Tensor,
    *,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    """Spread ``grad_output`` (K, C, height, width) back into ``grad_input`` (N, C, H, W)."""
    grad = _at_least_fp32(grad_output)
    sizes = (aligned_height, aligned_width, *grad_input.shape)
    grad_input.copy_(
        torch.ops.torchvision._roi_align_backward(grad, rois.to(grad), spatial_scale, *sizes, sampling_ratio, aligned)
    )


def _focal_loss(logits: Tensor, labels: Tensor, weight: Tensor, gamma: float, alpha: float) -> Tensor:
    """Return the loss of each of ``logits`` (N, C). Label C is the background; ``weight`` is (C,) or empty."""
    positive = labels[:, None] == torch.arange(logits.shape[1], device=logits.device)
    margin = torch.where(positive, logits, -logits)
    # (1 - p_t) ** gamma through the logarithm, whose gradient stays finite when p_t reaches 1.
    loss = -torch.where(positive, alpha, 1 - alpha) * torch.exp(gamma * F.logsigmoid(-margin)) * F.logsigmoid(margin)
    return loss * weight[labels, None] if weight.numel() else loss


def sigmoid_focal_loss_forward(
    logits: Tensor, labels: Tensor, weight: Tensor, output: Tensor, *, gamma: float, alpha: float
) -> None:
    """Write each logit's focal loss into ``output`` (N, C)."""
    output.copy_(_focal_loss(_at_least_fp32(logits), labels, weight, gamma, alpha))


def sigmoid_focal_loss_backward(
    logits: Tensor, labels: Tensor, weight: Tensor, grad_input: Tensor, *, gamma: float, alpha: float
) -> None:
    """Write the derivative of each logit's focal loss into ``grad_input`` (N, C)."""
    with torch.enable_grad():
        logits = _at_least_fp32(logits).detach().requires_grad_()
        grad_input.copy_(torch.autograd.grad(_focal_loss(logits, labels, weight, gamma, alpha).sum(), logits)[0])


BRIDGED = (nms, roi_align_forward, roi_align_backward, sigmoid_focal_loss_forward, sigmoid_focal_loss_backward)
