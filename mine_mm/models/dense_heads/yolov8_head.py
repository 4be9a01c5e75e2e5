"""YOLOv8's anchor-free head, with its losses."""

import math
from collections.abc import Sequence

import torch
from mmcv.ops import batched_nms
from mmdet.models.dense_heads.base_dense_head import BaseDenseHead
from mmdet.models.utils import filter_scores_and_topk
from mmdet.registry import MODELS, TASK_UTILS
from mmdet.structures.bbox import bbox2distance, distance2bbox
from mmengine.config import ConfigDict
from mmengine.dist import get_world_size
from mmengine.structures import InstanceData
from torch import Tensor, nn

from mine_mm.errors import UserError
from mine_mm.models.layers.yolov8_blocks import ConvBlock, set_norm_and_activation
from mine_mm.models.layers.yolov8_scales import get_scale
from mine_mm.models.losses.ciou_loss import is_recordable
from mine_mm.models.task_modules.yolov8_assigner import Objects, contains

ABSENT = -1e4  # a logit that no loss objects to where the target is 0
NUM_BINS = 16


def _output(in_channels: int, out_channels: int, *, bias: float) -> nn.Conv2d:
    output = nn.Conv2d(in_channels, out_channels, 1)
    nn.init.constant_(output.bias, bias)  # type: ignore[arg-type]
    return output


def _flatten_levels(maps: Sequence[Tensor]) -> Tensor:
    return torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in maps], dim=1).float()  # (B, A, C)


def _inside(regions: Objects, points: Tensor, shape: torch.Size) -> Tensor:
    """Where a point lies in a region of a class, in the logits' `shape` (B, A, classes)."""
    count, _, classes = shape
    covers = points.new_zeros(count * classes, len(points))
    covers.index_add_(0, regions.images * classes + regions.labels, contains(regions.boxes, points).float())
    return covers.view(count, classes, -1).mT > 0


@MODELS.register_module()
class YOLOv8Head(BaseDenseHead):
    """At each point, class logits and a distribution over 16 distances, in strides, to each side of the box.

    Args:
        in_channels: Those of a neck other than YOLOv8's of the same scale: one number, or one for each of `strides`.
        loss_cls: Gets logits and soft targets, both (points, classes).
        loss_bbox: Gets the assigned points' boxes and the true ones, xyxy in input pixels.
        loss_dfl: Gets each side's logits (sides, 16) and its true distance in bins.
        least_distance: The first of the 16. At -1 a point can place a box beside it, as a distant helmet needs.
            Trained weights bring their own.
        class_channels: The least width of the class branch. By default it is the number of classes, up to 100.
    """

    def __init__(
        self,
        scale: str,
        num_classes: int,
        *,
        in_channels: int | Sequence[int] | None = None,
        strides: Sequence[int] = (8, 16, 32),
        loss_cls: dict | None = None,
        loss_bbox: dict | None = None,
        loss_dfl: dict | None = None,
        norm_cfg: dict | None = None,
        act_cfg: dict | None = None,
        least_distance: float = 0,
        class_channels: int | None = None,
        train_cfg: ConfigDict | None = None,
        test_cfg: ConfigDict | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.num_classes = num_classes
        self.class_channels = class_channels or min(num_classes, 100)
        self.strides = tuple(strides)
        self.loss_cls = MODELS.build(loss_cls or dict(type='CrossEntropyLoss', use_sigmoid=True, loss_weight=0.5))
        self.loss_bbox = MODELS.build(loss_bbox or dict(type='YOLOv8CIoULoss', loss_weight=7.5))
        self.loss_dfl = MODELS.build(loss_dfl or dict(type='DistributionFocalLoss', loss_weight=1.5))
        if not getattr(self.loss_cls, 'use_sigmoid', True):
            raise UserError("YOLOv8's head scores each class with a sigmoid. Set use_sigmoid=True in its loss_cls.")
        self.test_cfg = test_cfg
        self.assigner = TASK_UTILS.build(train_cfg['assigner'] if train_cfg else dict(type='YOLOv8Assigner'))

        channels = in_channels or get_scale(scale).level_channels
        channels = [channels] * len(strides) if isinstance(channels, int) else channels
        if len(channels) != len(strides):
            raise UserError(f'The head has the strides {strides} and the in_channels {channels}. Name as many of each.')
        self.in_channels = list(channels)
        box_hidden, class_hidden = self.hidden_widths(channels[0])
        self.box_branches = nn.ModuleList(
            nn.Sequential(*self.box_layers(width, box_hidden), _output(box_hidden, 4 * NUM_BINS, bias=1.0))
            for width in channels
        )
        self.class_branches = nn.ModuleList(  # the bias expects five objects in a 640x640 image
            nn.Sequential(
                *self.class_layers(width, class_hidden),
                _output(class_hidden, num_classes, bias=math.log(5 / num_classes / (640 / stride) ** 2)),
            )
            for width, stride in zip(channels, strides, strict=True)
        )
        self.bins = nn.Parameter(torch.arange(NUM_BINS, dtype=torch.float) + least_distance, requires_grad=False)
        set_norm_and_activation(self, norm_cfg, act_cfg)

    def hidden_widths(self, finest: int) -> tuple[int, int]:
        """Of the box branch and of the class branch, given the channels of the finest level."""
        return max(finest // 4, 4 * NUM_BINS), max(finest, self.class_channels)

    def box_layers(self, in_channels: int, hidden: int) -> list[nn.Module]:
        return [ConvBlock(in_channels, hidden, 3), ConvBlock(hidden, hidden, 3)]

    class_layers = box_layers

    def forward(self, levels: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """Class logits (B, classes, H, W) and side logits (B, 64, H, W) for each level."""
        if not torch.jit.is_tracing() and (given := [level.shape[1] for level in levels]) != self.in_channels:
            raise UserError(f'The head gets maps of {given} channels, not {self.in_channels}. Set its in_channels.')
        return (
            [branch(level) for branch, level in zip(self.class_branches, levels, strict=True)],
            [branch(level) for branch, level in zip(self.box_branches, levels, strict=True)],
        )

    def priors(self, maps: Sequence[Tensor]) -> Tensor:
        """Every point's centre and stride, (A, 3): x, y, stride."""
        levels = []
        for level, stride in zip(maps, self.strides, strict=True):
            y, x = torch.meshgrid(
                *(torch.arange(n, device=level.device).float() + 0.5 for n in level.shape[2:]), indexing='ij'
            )
            levels.append(torch.stack([x, y, torch.ones_like(x)], dim=2).flatten(0, 1) * stride)
        return torch.cat(levels)

    def flatten(self, cls_scores: Sequence[Tensor], bbox_preds: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """The logits (B, A, classes), side logits (B, A, 64) and priors of all levels' points."""
        return _flatten_levels(cls_scores), _flatten_levels(bbox_preds), self.priors(cls_scores)

    def decode(self, side_logits: Tensor, priors: Tensor) -> Tensor:
        """Side logits (..., 64) to xyxy boxes in input pixels: each distance is its distribution's mean."""
        distances = (side_logits.unflatten(-1, (4, NUM_BINS)).softmax(-1) * self.bins).sum(-1)
        return distance2bbox(priors[..., :2], distances * priors[..., 2:])

    def loss_by_feat(
        self,
        cls_scores: Sequence[Tensor],
        bbox_preds: Sequence[Tensor],
        batch_gt_instances: Sequence[InstanceData],
        batch_img_metas: Sequence[dict],
        batch_gt_instances_ignore: Sequence[InstanceData] | None = None,
    ) -> dict[str, Tensor]:
        has_ignored = batch_gt_instances_ignore and None not in batch_gt_instances_ignore
        ignored = Objects.of(batch_gt_instances_ignore or ()) if has_ignored else None
        return self.loss_by_objects(cls_scores, bbox_preds, Objects.of(batch_gt_instances), ignored)

    def loss_by_objects(
        self, cls_scores: Sequence[Tensor], bbox_preds: Sequence[Tensor], objects: Objects, ignored: Objects | None
    ) -> dict[str, Tensor]:
        """Each loss is taken unreduced, summed, and scaled by the batch size over the sum of target scores.

        Inside an `ignored` box, its class is not taught as absent.
        """
        logits, side_logits, priors = self.flatten(cls_scores, bbox_preds)
        with torch.no_grad():
            owner, point, weight = self.assigner.assign(
                logits.sigmoid(), self.decode(side_logits, priors), priors[:, :2], objects
            )
            image, true_boxes = objects.images[owner], objects.boxes[owner]
            place = image * len(priors) + point
            targets = logits.new_zeros(logits.numel())
            targets = targets.index_add_(0, place * self.num_classes + objects.labels[owner], weight).view_as(logits)
        if ignored is not None:
            logits = logits.masked_fill(_inside(ignored, priors[:, :2], logits.shape) & (targets == 0), ABSENT)
        scores = logits.sigmoid() if getattr(self.loss_cls, 'activated', False) else logits
        classes = self.loss_cls(scores.flatten(0, 1), targets.flatten(0, 1), reduction_override='none')

        if not is_recordable(self.loss_bbox):  # mmdet's expect no box that is empty or inside out
            place, point, true_boxes, weight = (each[weight > 0] for each in (place, point, true_boxes, weight))
        side_logits, priors = side_logits.flatten(0, 1).index_select(0, place), priors[point]  # (P, 64), (P, 3)
        box = self.loss_bbox(self.decode(side_logits, priors), true_boxes, reduction_override='none')  # (P,) or (P, 4)
        sides = (bbox2distance(priors[:, :2], true_boxes) / priors[:, 2:] - self.bins[0]).clamp(0, NUM_BINS - 1.01)
        distribution = self.loss_dfl(side_logits.reshape(-1, NUM_BINS), sides.flatten(), reduction_override='none')
        factor = len(logits) * get_world_size() / weight.sum().clamp(min=1)  # ranks' gradients are averaged
        return dict(
            loss_cls=factor * classes.sum(),
            loss_bbox=factor * (box.t() * weight).sum(),
            loss_dfl=factor * (distribution.view(-1, 4).mean(1) * weight).sum(),
        )

    def find(
        self, logits: Tensor, side_logits: Tensor, priors: Tensor, cfg: ConfigDict, cut: float, with_nms: bool = True
    ) -> tuple[Tensor, Tensor, Tensor]:
        """One image's boxes in input pixels, scores and labels. Only the points that score over `cut` are decoded."""
        scores, labels, point, _ = filter_scores_and_topk(logits.sigmoid(), cut, cfg.nms_pre)
        boxes = self.decode(side_logits[point], priors[point])
        if not (with_nms and len(boxes)):
            return boxes, scores, labels
        kept, order = (each[: cfg.max_per_img] for each in batched_nms(boxes, scores, labels, cfg.nms))
        return boxes[order], kept[:, 4], labels[order]

    def predict_by_feat(
        self,
        cls_scores: Sequence[Tensor],
        bbox_preds: Sequence[Tensor],
        batch_img_metas: Sequence[dict],
        cfg: ConfigDict | None = None,
        rescale: bool = False,
        with_nms: bool = True,
    ) -> list[InstanceData]:
        cfg = cfg or self.test_cfg
        assert cfg is not None, 'the detector needs a test_cfg'
        *maps, priors = self.flatten(cls_scores, bbox_preds)
        results = []
        for logits, side_logits, meta in zip(*maps, batch_img_metas, strict=True):
            boxes, scores, labels = self.find(logits, side_logits, priors, cfg, cfg.score_thr, with_nms)
            height, width = meta['ori_shape' if rescale else 'img_shape'][:2]
            boxes = boxes / boxes.new_tensor(meta['scale_factor']).repeat(2) if rescale else boxes
            boxes = boxes.clamp(min=0).minimum(boxes.new_tensor([width, height, width, height]))
            has_area = (boxes[:, 2:] - boxes[:, :2] > max(cfg.get('min_bbox_size', 0), 0)).all(1)
            results.append(InstanceData(bboxes=boxes[has_area], scores=scores[has_area], labels=labels[has_area]))
        return results
