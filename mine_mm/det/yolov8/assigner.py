"""Task-aligned assignment (Feng et al., 2021) as YOLOv8 does it, for a whole batch at once."""

from typing import NamedTuple

import torch
from mmdet.registry import TASK_UTILS
from torch import Tensor
from torchvision.ops import complete_box_iou_loss

OBJECTS_AT_ONCE = 512  # bounds the (objects, points) tables in crowded batches


class Objects(NamedTuple):
    """The labelled objects of a batch, in one list."""

    images: Tensor  # (G,), the place in the batch
    labels: Tensor  # (G,)
    boxes: Tensor  # (G, 4), xyxy in input pixels


class Assignment(NamedTuple):
    """The P positive points. No point of an image occurs twice."""

    objects: Tensor  # (P,), indices into Objects
    points: Tensor  # (P,)
    scores: Tensor  # (P,), the soft class target


def _largest_in_group(values: Tensor, groups: Tensor, num_groups: int) -> Tensor:
    """For each value, which must not be negative, the largest that shares its group."""
    return values.new_zeros(num_groups).scatter_reduce_(0, groups, values, 'amax')[groups]


@TASK_UTILS.register_module()
class YOLOv8Assigner:
    """Each object takes the `topk` points inside it with the best score^alpha * CIoU^beta.

    A point that several objects take goes to the one it overlaps most. Soft targets are scaled so that an object's
    best equals its best overlap.
    """

    def __init__(self, *, topk: int = 10, alpha: float = 0.5, beta: float = 6.0) -> None:
        self.topk = topk
        self.alpha = alpha
        self.beta = beta

    @torch.no_grad()
    def assign(self, scores: Tensor, boxes: Tensor, points: Tensor, objects: Objects) -> Assignment:
        """Take probabilities (B, A, classes), boxes (B, A, 4) and centres (A, 2), in input pixels."""
        count = len(objects.labels)
        chunks = torch.arange(count, device=points.device).split(OBJECTS_AT_ONCE)
        claims = [self._claim(scores, boxes, points, objects, chunk) for chunk in chunks]
        owner, point, overlap, alignment = (torch.cat(column) for column in zip(*claims, strict=True))

        place = objects.images[owner] * len(points) + point
        num_places = len(scores) * len(points)
        rank = overlap.argsort(stable=True).argsort()  # unlike overlaps, ranks never tie
        won = rank == _largest_in_group(rank, place, num_places)
        owner, point, overlap, alignment = owner[won], point[won], overlap[won], alignment[won]

        best_overlap = _largest_in_group(overlap, owner, count)
        best_alignment = _largest_in_group(alignment, owner, count)
        return Assignment(owner, point, alignment * best_overlap / (best_alignment + 1e-9))

    def _claim(
        self, scores: Tensor, boxes: Tensor, points: Tensor, objects: Objects, chunk: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Object, point, overlap and alignment of the top points of the objects in `chunk`."""
        x1, y1, x2, y2 = objects.boxes[chunk, :, None].unbind(1)
        x, y = points.unbind(1)
        row, point = ((x > x1) & (x < x2) & (y > y1) & (y < y2)).nonzero(as_tuple=True)
        owner = chunk[row]
        image = objects.images[owner]
        overlap = (1 - complete_box_iou_loss(boxes[image, point], objects.boxes[owner])).nan_to_num().clamp(min=0)
        alignment = scores[image, point, objects.labels[owner]].nan_to_num() ** self.alpha * overlap**self.beta

        table = alignment.new_full((len(chunk), len(points)), -1.0)
        table[row, point] = alignment
        top = table.topk(min(self.topk, len(points))).indices
        chosen = torch.zeros_like(table, dtype=torch.bool).scatter_(1, top, True)[row, point]
        return owner[chosen], point[chosen], overlap[chosen], alignment[chosen]
