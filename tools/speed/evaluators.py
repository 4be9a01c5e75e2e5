"""Scoring detections, with our metric and with mmdet's."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from contender import repeat

import mine_mm.det  # noqa: F401

# isort: split
from mmdet.evaluation import CocoMetric

from mine_mm.benchmark.tallies import DetectionTally
from mine_mm.data.detection import read_detection_data
from mine_mm.evaluation.detection_metric import DetectionMetric
from mine_mm.runtime import Detections

CLASSES, OBJECTS, DETECTIONS = ('person', 'helmet', 'bolt'), 7, 100


def accuracy(data: str) -> str:
    """Of `detections.json`, on the val split."""
    index = read_detection_data(Path(data))
    tally = DetectionTally(index)
    classes, found = json.loads(Path('detections.json').read_bytes())
    for record, rows in zip(index.splits['val'], found, strict=True):
        table = np.array(rows).reshape(-1, 6)
        columns: dict[str, Any] = dict(boxes=table[:, :4], scores=table[:, 4], labels=table[:, 5].astype(int))
        tally.add(record, Detections(image=np.empty(0), classes=classes, **columns))
    return 'mAP50 {mAP50:.3f}, mAP50-95 {mAP50-95:.3f}'.format_map(tally.finish()['metrics'])


def _sample(number: int, rng: np.random.Generator) -> dict[str, Any]:
    corners = rng.uniform(300, 700, (OBJECTS, 2))  # so that no detection leaves the image
    boxes, labels = np.hstack([corners, corners + rng.uniform(20, 200, (OBJECTS, 2))]), rng.integers(3, size=OBJECTS)
    near, error = rng.integers(OBJECTS, size=DETECTIONS), rng.uniform(size=DETECTIONS)
    found = np.sort((boxes[near] + 40 * error[:, None] * rng.normal(size=(DETECTIONS, 4))).reshape(-1, 2, 2), axis=1)

    def instances(boxes: np.ndarray, labels: np.ndarray) -> dict[str, torch.Tensor]:
        return dict(bboxes=torch.tensor(boxes).float().view(-1, 4), labels=torch.tensor(labels))

    true, scores = instances(boxes, labels), torch.tensor(1 - error * rng.uniform(0.5, 1, DETECTIONS)).float()
    return dict(
        img_id=number,
        img_path='',
        ori_shape=(1200, 1200),
        gt_instances=true,
        ignored_instances=instances(boxes[:0], labels[:0]),
        pred_instances=dict(instances(found, labels[near]), scores=scores),
        instances=[dict(bbox=box.tolist(), bbox_label=label) for box, label in zip(*true.values(), strict=True)],
    )


def score(side: str, count: int) -> None:
    """From the test loop's samples to the figures, which go to `SIDE.txt`."""
    rng = np.random.default_rng(0)
    samples = [_sample(number, rng) for number in range(count)]

    def job() -> None:
        metric = DetectionMetric() if side == 'ours' else CocoMetric()
        metric.dataset_meta = dict(classes=CLASSES)
        metric.process({}, samples)
        figures = list(metric.evaluate(count).values())[:3]
        Path(f'{side}.txt').write_text('mAP50-95 {:.3f}, mAP50 {:.3f}, mAP75 {:.3f}'.format(*figures), 'utf-8')

    repeat(job)
