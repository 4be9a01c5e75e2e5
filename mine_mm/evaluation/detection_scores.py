"""Scoring detections. The average precisions equal pycocotools'."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mine_mm.runtime.description import DEFAULT_THRESHOLD

from .box_matching import ANY_AREA, UNMATCHED, ImageResult, match

IOUS = np.linspace(0.5, 0.95, 10).tolist()
RECALLS = np.linspace(0, 1, 101)
SIZES = dict(small=(0, 32**2), medium=(32**2, 96**2), large=(96**2, np.inf))  # COCO's, in source pixels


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


def precision_curve(right: np.ndarray, num_objects: int) -> np.ndarray:
    """The best precision at or past each of `RECALLS`, from whether each detection is right, best first."""
    hits = right.cumsum()
    best = np.maximum.accumulate(np.append(hits / np.arange(1, len(hits) + 1), 0)[::-1])[::-1]
    return best[np.searchsorted(hits / num_objects, RECALLS)]


def score_classes(
    results: Sequence[ImageResult], names: Sequence[str], areas: tuple[float, float] = ANY_AREA
) -> list[ClassScores]:
    matches = match(results, IOUS, by_class=True, areas=areas)
    ranked = np.argsort(-matches.scores, kind='stable')
    labels, classes = matches.labels[ranked], []
    for label, name in enumerate(names):
        own = ranked[labels == label]
        count = int(((matches.true_labels == label) & ~matches.crowd).sum())
        scored = ~matches.ignored[:, own]
        right = [objects[kept] != UNMATCHED for objects, kept in zip(matches.objects[:, own], scored, strict=True)]
        ap_by_iou = np.array([precision_curve(each, count).mean() if count else np.nan for each in right])
        classes.append(ClassScores(name, count, ap_by_iou, matches.scores[own[scored[0]]].astype(float), right[0]))
    return classes


def score_sizes(results: Sequence[ImageResult], names: Sequence[str]) -> dict[str, dict]:
    """For each of `SIZES` that has objects, their number and the mean average precisions."""
    rows = {}
    for size, areas in SIZES.items():
        if present := [scores for scores in score_classes(results, names, areas) if scores.num_objects]:
            ap, count = np.mean([each.ap_by_iou for each in present], axis=0), sum(each.num_objects for each in present)
            rows[size] = {'objects': count, 'mAP50': float(ap[0]), 'mAP75': float(ap[5]), 'mAP50-95': float(ap.mean())}
    return rows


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
    matches = match(results, IOUS[:1], by_class=False)
    taken_for = np.append(matches.true_labels, num_classes)[matches.objects[0]]
    found = np.column_stack([matches.images, taken_for, matches.labels])[~matches.ignored[0]]
    missed = np.setdiff1d(np.flatnonzero(~matches.crowd), matches.objects[0])
    misses = np.column_stack([matches.true_images, matches.true_labels, np.full(len(matches.crowd), num_classes)])
    return list(map(tuple, np.concatenate([found, misses[missed]]).tolist()))
