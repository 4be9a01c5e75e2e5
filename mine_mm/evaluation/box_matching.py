"""Matching detections to objects by COCO's rules. Only the pairs that overlap enough are visited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pycocotools.mask import iou

MOST_DETECTIONS = 100  # COCO's cap, for each image and class
UNMATCHED = -1
ANY_AREA = (-np.inf, np.inf)


@dataclass(frozen=True)
class ImageResult:
    """What is true of an image and what was found in it. Boxes are xyxy, in source pixels."""

    path: str
    true_boxes: np.ndarray
    true_labels: np.ndarray
    crowd: np.ndarray
    boxes: np.ndarray
    labels: np.ndarray
    scores: np.ndarray


class Matches(NamedTuple):
    """The detections and the objects of all images, each in one list. An image's detections fall in score."""

    images: np.ndarray
    labels: np.ndarray
    scores: np.ndarray
    objects: np.ndarray  # (thresholds, detections): the object that each takes, or UNMATCHED
    ignored: np.ndarray  # the same shape: whether it counts for nothing
    true_images: np.ndarray
    true_labels: np.ndarray
    crowd: np.ndarray  # or of another size than was asked for


def _best_of_each_class(result: ImageResult) -> np.ndarray:
    order = np.argsort(-result.scores, kind='stable')
    for label in np.flatnonzero(np.bincount(result.labels) > MOST_DETECTIONS):
        order = np.delete(order, np.flatnonzero(result.labels[order] == label)[MOST_DETECTIONS:])
    return order


def _xywh(boxes: np.ndarray) -> np.ndarray:
    boxes = boxes.astype(float).reshape(-1, 4)
    boxes[:, 2:] -= boxes[:, :2]
    return boxes


def _is_outside(boxes: np.ndarray, areas: tuple[float, float]) -> np.ndarray:
    area = _xywh(boxes)[:, 2:].prod(1)
    return (area < areas[0]) | (area > areas[1])


def match(
    results: Sequence[ImageResult],
    thresholds: Sequence[float],
    *,
    by_class: bool,
    areas: tuple[float, float] = ANY_AREA,
) -> Matches:
    """In falling order of score, a detection takes the free object that it overlaps most, or else any crowd.

    An object outside `areas` comes last, as a crowd does. A detection outside them that takes nothing is ignored.
    """
    found, true, pairs = [], [], []
    num_found = num_true = 0
    for image, result in enumerate(results):
        order, count = _best_of_each_class(result), len(result.true_labels)
        found.append((np.full(len(order), image), result.labels[order], result.scores[order], result.boxes[order]))
        true.append((np.full(count, image), result.true_labels, result.crowd, result.true_boxes))
        overlaps = np.reshape(
            iou(_xywh(result.boxes[order]), _xywh(result.true_boxes), result.crowd.tolist()), (len(order), count)
        )
        is_candidate = (overlaps >= min(thresholds)) & ((found[-1][1][:, None] == result.true_labels) | (not by_class))
        rows, columns = is_candidate.nonzero()
        pairs.append((rows + num_found, columns + num_true, overlaps[rows, columns]))
        num_found, num_true = num_found + len(order), num_true + count
    (images, labels, scores, boxes), (true_images, true_labels, crowd, true_boxes), (rows, columns, overlaps) = (
        map(np.concatenate, zip(*table, strict=True)) for table in (found, true, pairs)
    )

    unscored = crowd | _is_outside(true_boxes, areas)
    preferred = np.lexsort((-columns, -overlaps, unscored[columns], rows))
    objects, is_crowd = np.full((len(thresholds), num_found), UNMATCHED), crowd.tolist()
    for chosen, threshold in zip(objects, thresholds, strict=True):
        candidates = preferred[overlaps[preferred] >= threshold]
        taken, last = set(), UNMATCHED
        for row, column in zip(rows[candidates].tolist(), columns[candidates].tolist(), strict=True):
            if row != last and (column not in taken or is_crowd[column]):
                chosen[row], last = column, row
                taken.add(column)
    ignored = np.where(objects == UNMATCHED, _is_outside(boxes, areas), np.append(unscored, False)[objects])
    return Matches(images, labels, scores, objects, ignored, true_images, true_labels, unscored)
