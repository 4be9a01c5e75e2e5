"""Feeding a method's results to the evaluators that `mine-mm test` uses. Each imports only its own toolbox."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mine_mm.data.index import DataIndex
from mine_mm.data.records import LabelledImage, MaskedImage
from mine_mm.errors import UserError
from mine_mm.runtime import Detections, Segmentation


def _labels_in(classes: Sequence[str], index: DataIndex) -> np.ndarray:
    """Where each of a model's classes stands among the data's, or -1."""
    labels = np.array([index.classes.index(name) if name in index.classes else -1 for name in classes])
    if (labels < 0).all() or (index.legend and (labels < 0).any()):
        raise UserError(f'The model learnt {list(classes)}, and the data has {list(index.classes)}. See --classes.')
    return labels


class DetectionTally:
    def __init__(self, index: DataIndex) -> None:
        self.index = index
        self.results: list[Any] = []

    def add(self, record: LabelledImage, found: Detections) -> None:
        from mine_mm.evaluation.box_matching import ImageResult

        labels = _labels_in(found.classes, self.index)[found.labels]
        truth = (
            np.array([box[1:5] for box in record.boxes], np.float32).reshape(-1, 4),
            np.array([self.index.classes.index(box.label) for box in record.boxes], int),
            np.array([box.crowd for box in record.boxes], bool),
        )
        detections = (column[labels >= 0] for column in (found.boxes, labels, found.scores))
        self.results.append(ImageResult(str(record.image), *truth, *detections))

    def finish(self) -> dict[str, Any]:
        """`metrics`, those of the `classes`, and the `curve`: their mean best precision at recalls from 0 to 1."""
        from mine_mm.evaluation.detection_scores import precision_curve, score_classes, summarise

        classes = score_classes(self.results, self.index.classes)
        present = [scores for scores in classes if scores.num_objects]
        curves = [precision_curve(scores.right, scores.num_objects) for scores in present]
        return dict(
            metrics=summarise(self.results, classes),
            classes={f'AP50 {scores.name}': float(scores.ap_by_iou[0]) for scores in present},
            curve=np.mean(curves, axis=0).tolist() if curves else None,
        )


class SegmentationTally:
    def __init__(self, index: DataIndex) -> None:
        self.index = index
        self.confusion = np.zeros((len(index.classes),) * 2, int)

    def add(self, record: MaskedImage, found: Segmentation) -> None:
        from mine_mm.evaluation.segmentation_scores import confusion_of

        legend, classes = self.index.legend, self.index.classes
        assert legend
        true = legend.read(record, classes, legend.aliases)
        self.confusion += confusion_of(true, _labels_in(found.classes, self.index)[found.mask], len(classes))

    def finish(self) -> dict[str, Any]:
        from mine_mm.evaluation.segmentation_scores import summarise

        means, columns = summarise(self.confusion)
        overlaps = zip(self.index.classes, columns['IoU'].tolist(), strict=True)
        return dict(
            metrics={name: float(value) for name, value in means.items()},
            classes={f'IoU {name}': value for name, value in overlaps if not np.isnan(value)},
        )


class PictureTally:
    """`blind` adds the scores that need no reference, which are slow."""

    def __init__(self, *, blind: bool) -> None:
        self.blind = blind
        self.rows: list[dict[str, float]] = []

    def add(self, enhanced: np.ndarray, reference: np.ndarray | None) -> None:
        from mine_mm.evaluation.image_quality import blind_scores, reference_scores

        scores = {} if reference is None else reference_scores(enhanced, reference)
        self.rows.append(scores | (blind_scores(enhanced) if self.blind else {}))

    def finish(self) -> dict[str, float]:
        from mine_mm.evaluation.image_quality import mean_scores

        return mean_scores(self.rows)
