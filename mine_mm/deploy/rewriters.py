"""What MMDeploy traces in place of the code that does not trace."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdeploy.codebase.mmdet.deploy import get_post_processing_params
from mmdeploy.core import FUNCTION_REWRITER
from mmdeploy.mmcv.ops import multiclass_nms
from torch import Tensor


@FUNCTION_REWRITER.register_rewriter('mine_mm.models.dense_heads.yolov8_head.YOLOv8Head.predict_by_feat')
def yolov8_head__predict_by_feat(
    self: Any, cls_scores: Sequence[Tensor], bbox_preds: Sequence[Tensor], cfg: Any = None, **_: Any
) -> tuple[Tensor, Tensor]:
    """Boxes with their scores (B, K, 5) and labels (B, K). Only the best `nms_pre` points are decoded."""
    cfg, limits = cfg or self.test_cfg, get_post_processing_params(FUNCTION_REWRITER.get_context().cfg)
    logits, side_logits, priors = self.flatten(cls_scores, bbox_preds)
    best = logits.amax(2).topk(min(cfg.nms_pre, limits.pre_top_k), dim=1)[1]  # (B, P)
    rows = best + logits.shape[1] * torch.arange(logits.shape[0], device=best.device)[:, None]

    def pick(values: Tensor) -> Tensor:
        return values.flatten(0, 1)[rows]  # whole rows, which the back ends gather far faster than elements

    boxes = self.decode(pick(side_logits), priors[best])
    return multiclass_nms(
        boxes.reshape(logits.shape[0], -1, 4),  # TensorRT needs the rank of what crosses NMS, and decoding hides it
        pick(logits).sigmoid(),
        max_output_boxes_per_class=cfg.max_per_img,
        iou_threshold=cfg.nms.iou_threshold,
        score_threshold=cfg.score_thr,
        keep_top_k=cfg.max_per_img,
    )
