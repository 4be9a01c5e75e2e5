"""Task-aligned assignment (Feng et al., 2021) as YOLOv8 does it, for a whole batch at once.

No shape here depends on a tensor's values, so a GPU never waits for the host, and a step can be captured as a graph.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from mmdet.registry import TASK_UTILS
from mmengine.structures import InstanceData
from torch import Tensor

OBJECTS_AT_ONCE = 512  # bounds the (objects, points) tables in crowded batches
EPS = 1e-7


class Objects(NamedTuple):
    """The labelled boxes of a batch, in one list. A box without area is padding, and counts for nothing."""

    images: Tensor  # (G,), the place in the batch
    labels: Tensor  # (G,)
    boxes: Tensor  # (G, 4), xyxy in input pixels

    @classmethod
    def of(cls, batch: Sequence[InstanceData]) -> Objects:
        return cls(
            torch.cat([torch.full_like(each.labels, image) for image, each in enumerate(batch)]),
            torch.cat([each.labels for each in batch]),
            torch.cat([getattr(each.bboxes, 'tensor', each.bboxes) for each in batch]),
        )


class Assignment(NamedTuple):
    """Each object's top points. Of those that share a point of an image, at most one has a score above 0."""

    objects: Tensor  # (G * topk,), indices into Objects
    points: Tensor  # (G * topk,)
    scores: Tensor  # (G * topk,), the soft class target


def complete_iou(a: Tensor, b: Tensor) -> Tensor:
    """Of xyxy boxes (..., 4) that broadcast. torchvision's indexes by a mask, which waits for the host."""
    (ax1, ay1, ax2, ay2), (bx1, by1, bx2, by2) = a.unbind(-1), b.unbind(-1)
    aw, ah, bw, bh = (side.clamp(min=1e-3) for side in (ax2 - ax1, ay2 - ay1, bx2 - bx1, by2 - by1))
    width, height = ax2.minimum(bx2) - ax1.maximum(bx1), ay2.minimum(by2) - ay1.maximum(by1)
    shared = width.clamp(min=0) * height.clamp(min=0)
    iou = shared / (aw * ah + bw * bh - shared + EPS)
    diagonal = (aw + bw - width).square() + (ah + bh - height).square() + EPS  # of the box around both
    apart = (((ax1 + ax2) - (bx1 + bx2)).square() + ((ay1 + ay2) - (by1 + by2)).square()) / 4
    aspect = 4 / math.pi**2 * ((bw / bh).atan() - (aw / ah).atan()).square()
    return iou - apart / diagonal - (aspect / (1 - iou + aspect + EPS)).detach() * aspect


def contains(boxes: Tensor, points: Tensor, least_side: float = 0) -> Tensor:
    """Which of the points (A, 2) lie inside each box (G, 4), once that is widened to `least_side`, as (G, A)."""
    sides = boxes[:, 2:] - boxes[:, :2]
    margin = (least_side - sides).clamp(min=0) / 2 * (sides > 0)
    x1, y1, x2, y2 = torch.cat([boxes[:, :2] - margin, boxes[:, 2:] + margin], 1)[..., None].unbind(1)
    x, y = points.unbind(1)
    return (x > x1) & (x < x2) & (y > y1) & (y < y2)


@TASK_UTILS.register_module()
class YOLOv8Assigner:
    """Each object takes the `topk` points inside it with the best score^alpha * CIoU^beta.

    A point that several objects take goes to the one it overlaps most. Soft targets are scaled so that an object's
    best equals its best overlap.

    Args:
        least_side: A smaller box takes points as if it had this side. Under 8 pixels it may otherwise hold none.
    """

    def __init__(self, *, topk: int = 10, alpha: float = 0.5, beta: float = 6.0, least_side: float = 0) -> None:
        self.topk = topk
        self.alpha = alpha
        self.beta = beta
        self.least_side = least_side

    @torch.no_grad()
    def assign(self, scores: Tensor, boxes: Tensor, points: Tensor, objects: Objects) -> Assignment:
        """Take probabilities (B, A, classes), boxes (B, A, 4) and centres (A, 2), in input pixels."""
        planes = boxes.permute(2, 0, 1).contiguous()  # (4, B, A), so that each coordinate is gathered in one piece
        chunks = zip(*(column.split(OBJECTS_AT_ONCE) for column in objects), strict=True)
        claims = [self._claim(scores, planes, points, Objects(*chunk)) for chunk in chunks]
        point, overlap, alignment = (torch.cat(column) for column in zip(*claims, strict=True))  # (G, topk)

        place = (objects.images[:, None] * len(points) + point).flatten()
        rank = overlap.flatten().argsort(stable=True).argsort()  # unlike overlaps, ranks never tie
        best_rank = rank.new_zeros(len(scores) * len(points)).scatter_reduce_(0, place, rank, 'amax')
        won = (rank == best_rank[place]).view_as(point) & (alignment >= 0)
        overlap, alignment = overlap * won, alignment * won

        targets = alignment * overlap.amax(1, keepdim=True) / (alignment.amax(1, keepdim=True) + 1e-9)
        owner = torch.arange(len(point), device=point.device)[:, None].expand_as(point)
        return Assignment(owner.flatten(), point.flatten(), targets.flatten())

    def _claim(self, scores: Tensor, planes: Tensor, points: Tensor, objects: Objects) -> tuple[Tensor, Tensor, Tensor]:
        """Each object's top points, with their overlap and alignment. Both are -1 at a point outside it."""
        found = planes[:, objects.images].permute(1, 2, 0)  # (G, A, 4)
        overlap = complete_iou(found, objects.boxes[:, None]).nan_to_num_().clamp_(min=0)
        alignment = scores[objects.images, :, objects.labels].nan_to_num_() ** self.alpha * overlap**self.beta
        outside = ~contains(objects.boxes, points, self.least_side)
        alignment, point = alignment.masked_fill_(outside, -1).topk(min(self.topk, len(points)))
        return point, overlap.gather(1, point).masked_fill_(alignment < 0, -1), alignment
