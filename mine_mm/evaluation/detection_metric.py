"""The one evaluator of every detector."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.registry import METRICS
from mmengine.evaluator import BaseMetric

from mine_mm.console import say
from mine_mm.runtime.description import DEFAULT_THRESHOLD
from mine_mm.runtime.model import clip_to_picture

from .box_matching import ImageResult
from .detection_report import write_report
from .detection_scores import score_classes, summarise

LEAST_IMAGES, LEAST_OBJECTS = 10, 20  # on which a threshold is picked


@METRICS.register_module()
class DetectionMetric(BaseMetric):
    """COCO's average precisions, with precision, recall and F1, as means over the classes that have objects.

    An image with any detection raises an alarm. The two alarm rates are among the images with objects, and without.
    A class with an ignored box over the whole image is not labelled there, and its detections are dropped.
    Detections are clipped to the image, as they are in prediction.

    Args:
        threshold: The score at which precision, recall and F1 are taken. By default, the one with the best F1.
        fallback_threshold: What stands for that where there are too few objects to pick one on.
        out_dir: Where to leave the table for each class, the plots and the worst images.
    """

    default_prefix = ''

    def __init__(
        self,
        *,
        threshold: float | None = None,
        fallback_threshold: float = DEFAULT_THRESHOLD,
        out_dir: str | None = None,
    ) -> None:
        super().__init__()
        self.threshold = threshold
        self.fallback_threshold = fallback_threshold
        self._has_told = False
        self.out_dir = out_dir

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            true, crowd, found = sample['gt_instances'], sample['ignored_instances'], sample['pred_instances']
            regions = {key: crowd[key].cpu().numpy() for key in ('bboxes', 'labels')}
            is_whole = (regions['bboxes'][:, 2:] - regions['bboxes'][:, :2] >= sample['ori_shape'][::-1]).all(1)
            true_boxes, true_labels = (np.concatenate([true[key].cpu(), regions[key][~is_whole]]) for key in regions)
            boxes, is_scored = clip_to_picture(found['bboxes'].cpu().numpy(), sample['ori_shape'])
            is_scored &= ~np.isin(found['labels'].cpu(), regions['labels'][is_whole])
            is_crowd = np.arange(len(true_labels)) >= len(true['labels'])
            detections = boxes[is_scored], *(found[key].cpu().numpy()[is_scored] for key in ('labels', 'scores'))
            self.results.append(ImageResult(sample['img_path'], true_boxes, true_labels, is_crowd, *detections))

    def _threshold_for(self, results: list[ImageResult]) -> float | None:
        counts = np.array([(~result.crowd).sum() for result in results])
        if self.threshold is not None or (np.count_nonzero(counts) >= LEAST_IMAGES and counts.sum() >= LEAST_OBJECTS):
            return self.threshold
        if not self._has_told:
            say(
                f'The threshold stays at {self.fallback_threshold:.3g}: {counts.sum()} objects in '
                f'{np.count_nonzero(counts)} images are too few to pick one on. '
                f'That takes {LEAST_OBJECTS} in {LEAST_IMAGES}.'
            )
        self._has_told = True
        return self.fallback_threshold

    def compute_metrics(self, results: list[ImageResult]) -> dict[str, float]:
        classes = score_classes(results, self.dataset_meta['classes'])
        metrics = summarise(results, classes, self._threshold_for(results))
        if self.out_dir:
            write_report(Path(self.out_dir), metrics, classes, results)
        return metrics
