"""Scoring detections. pycocotools does all the matching and gives the average precisions."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mine_mm.runtime.description import DEFAULT_THRESHOLD

MOST_DETECTIONS = 100  # COCO's cap, for each image and class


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


@dataclass(frozen=True)
class ClassScores:
    """One class's average precisions, and its detections in falling order of score, matched at an IoU of 0.5."""

    name: str
    num_objects: int
    ap_by_iou: np.ndarray  # (10,), for IoU 0.5 to 0.95; NaN without objects
    scores: np.ndarray
    right: np.ndarray

    def at(self, thresholds: np.ndarray | float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Precision, recall and F1 of the detections that score a threshold or more."""
        found = np.searchsorted(-self.scores, -np.asarray(thresholds), side='right')
        right = np.concatenate([[0], self.right.cumsum()])[found]
        return (
            right / np.maximum(found, 1),
            right / max(self.num_objects, 1),
            2 * right / np.maximum(found + self.num_objects, 1),
        )


def best_threshold(classes: Sequence[ClassScores]) -> float:
    """The highest threshold with the best mean F1."""
    candidates = np.unique(np.concatenate([scores.scores[scores.right] for scores in classes]))[::-1]
    if not len(candidates):
        return DEFAULT_THRESHOLD
    return float(candidates[sum(scores.at(candidates)[2] for scores in classes).argmax()])  # type: ignore[union-attr]


def _as_coco(rows: list[tuple[int, int, np.ndarray, dict]], num_images: int, num_classes: int) -> COCO:
    annotations = [
        dict(id=number, image_id=image, category_id=int(label), bbox=[x1, y1, x2 - x1, y2 - y1], area=1, **extra)
        for number, (image, label, box, extra) in enumerate(rows, start=1)
        for x1, y1, x2, y2 in [box.tolist()]
    ]
    coco = COCO()
    coco.dataset = dict(
        images=[dict(id=image) for image in range(num_images)],
        categories=[dict(id=label) for label in range(num_classes)],
        annotations=annotations,
    )
    coco.createIndex()
    return coco


def _match(results: Sequence[ImageResult], num_classes: int, *, by_class: bool) -> COCOeval:
    truths = [
        (image, label, box, dict(iscrowd=int(crowd)))
        for image, result in enumerate(results)
        for label, box, crowd in zip(result.true_labels, result.true_boxes, result.crowd, strict=True)
    ]
    detections = [
        (image, label, box, dict(score=float(score), iscrowd=0))
        for image, result in enumerate(results)
        for label, box, score in zip(result.labels, result.boxes, result.scores, strict=True)
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(*(_as_coco(rows, len(results), num_classes) for rows in (truths, detections)), 'bbox')
        evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, np.inf]], ['all']
        evaluation.params.maxDets = [MOST_DETECTIONS * (1 if by_class else num_classes)]
        if not by_class:
            evaluation.params.useCats, evaluation.params.iouThrs = 0, np.array([0.5])
        evaluation.evaluate()
        if by_class:
            evaluation.accumulate()
    return evaluation


def score_classes(results: Sequence[ImageResult], names: Sequence[str]) -> list[ClassScores]:
    evaluation = _match(results, len(names), by_class=True)
    classes = []
    for label, name in enumerate(names):
        images = [image for image in evaluation.evalImgs[label * len(results) : (label + 1) * len(results)] if image]
        detections = [
            (score, match > 0)
            for image in images
            for score, match, ignored in zip(
                image['dtScores'], image['dtMatches'][0], image['dtIgnore'][0], strict=True
            )
            if not ignored
        ]
        scores, right = np.array(sorted(detections, reverse=True), float).reshape(-1, 2).T
        num_objects = sum(int((image['gtIgnore'] == 0).sum()) for image in images)
        ap_by_iou = evaluation.eval['precision'][:, :, label, 0, 0].mean(1) if num_objects else np.full(10, np.nan)
        classes.append(ClassScores(name, num_objects, ap_by_iou, scores, right.astype(bool)))
    return classes


def above(result: ImageResult, threshold: float) -> ImageResult:
    keep = result.scores >= threshold
    return replace(result, boxes=result.boxes[keep], labels=result.labels[keep], scores=result.scores[keep])


def summarise(
    results: Sequence[ImageResult], classes: Sequence[ClassScores], threshold: float | None = None
) -> dict[str, float]:
    """What `DetectionMetric` reports."""
    present = [scores for scores in classes if scores.num_objects]
    threshold = best_threshold(classes) if threshold is None else threshold
    ap = np.mean([scores.ap_by_iou for scores in present] or [np.zeros(10)], axis=0)
    precision, recall, f1 = np.mean([np.array(scores.at(threshold)) for scores in present] or [np.zeros(3)], axis=0)
    means = {'mAP50-95': ap.mean(), 'mAP50': ap[0], 'mAP75': ap[5], 'precision': precision, 'recall': recall, 'F1': f1}
    metrics = {name: float(value) for name, value in means.items()} | {'threshold': threshold}
    for name, has_objects in (('true_alarm_rate', True), ('false_alarm_rate', False)):
        group = [result for result in results if bool(len(result.true_labels)) == has_objects]
        if group:
            metrics[name] = float(np.mean([(result.scores >= threshold).any() for result in group]))
    return metrics


def confusions(results: Sequence[ImageResult], num_classes: int) -> list[tuple[int, int, int]]:
    """(image, true label, label found) for every object and detection, matched at an IoU of 0.5 whatever the class.

    The label `num_classes` is the background: a miss on the side of what was found, a false alarm on the other.
    """
    evaluation = _match(results, num_classes, by_class=False)
    truths, detections = evaluation.cocoGt.anns, evaluation.cocoDt.anns
    rows = []
    for image in filter(None, evaluation.evalImgs):
        for found, match, ignored in zip(image['dtIds'], image['dtMatches'][0], image['dtIgnore'][0], strict=True):
            if not ignored:
                true_label = truths[int(match)]['category_id'] if match else num_classes
                rows.append((image['image_id'], true_label, detections[found]['category_id']))
        for true, match, ignored in zip(image['gtIds'], image['gtMatches'][0], image['gtIgnore'], strict=True):
            if not (match or ignored):
                rows.append((image['image_id'], truths[true]['category_id'], num_classes))
    return rows
