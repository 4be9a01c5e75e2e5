"""What a test of a detector leaves behind: a table, plots and the worst images."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mine_mm.data.images import read_image, write_image
from mine_mm.imaging.draw import contact_sheet
from mine_mm.visualization.boxes import draw_objects
from mine_mm.visualization.detection_plots import plot_confusion, plot_precision_recall
from mine_mm.visualization.tables import show_table

from .box_matching import ImageResult
from .detection_scores import ClassScores, above, best_threshold, confusions, score_sizes

NUM_WORST = 8


def write_report(
    folder: Path, metrics: dict[str, float], classes: Sequence[ClassScores], results: Sequence[ImageResult]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = [scores.name for scores in classes]
    rows = {scores.name: _class_row(scores, metrics['threshold']) for scores in classes}
    sizes = score_sizes(results, names)
    document = dict(metrics=metrics, classes=rows, sizes=sizes)
    (folder / 'metrics.json').write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding='utf-8')

    overall = [metrics[key] for key in ('precision', 'recall', 'F1')]
    overall += [best_threshold(classes), *(metrics[key] for key in ('mAP50', 'mAP75', 'mAP50-95'))]
    lines = [(name, list(row.values())) for name, row in rows.items()]
    lines.append(('all', [sum(scores.num_objects for scores in classes), *overall]))
    caption = f'{len(results)} images. Precision, recall and F1 are at IoU 0.5 and score {metrics["threshold"]:.3f}.'
    for key, kind in (('true_alarm_rate', 'with'), ('false_alarm_rate', 'without')):
        caption += f' {metrics[key]:.1%} of the images {kind} objects raise an alarm.' if key in metrics else ''
    if sizes:
        by_size = (f'{row["mAP50-95"]:.3f} on {row["objects"]} {size}' for size, row in sizes.items())
        caption += f' By object size, mAP50-95 is {", ".join(by_size)}.'
    show_table(folder / 'table.md', ['class', *rows[names[0]]], lines, caption)

    results = [above(each, metrics['threshold']) for each in results]
    matches = confusions(results, len(names))
    curves = {f'{c.name}: AP {c.ap_by_iou[0]:.3f}': c.at(c.scores)[1::-1] for c in classes if c.num_objects}
    plot_precision_recall(folder / 'pr_curves.png', curves)
    plot_confusion(folder / 'confusion_matrix.png', [match[1:] for match in matches], names)
    mistakes = Counter(image for image, true, found in matches if true != found)
    if mistakes:
        worst = [(results[image], count) for image, count in mistakes.most_common(NUM_WORST)]
        write_image(folder / 'worst_images.jpg', _worst_sheet(worst, names))
    else:
        (folder / 'worst_images.jpg').unlink(missing_ok=True)  # an earlier test's


def _class_row(scores: ClassScores, threshold: float) -> dict[str, Any]:
    ap = scores.ap_by_iou
    titles = ('precision', 'recall', 'F1', 'best threshold', 'AP50', 'AP75', 'AP50-95')
    values: tuple[Any, ...] = (*scores.at(threshold), best_threshold([scores]), ap[0], ap[5], ap.mean())
    known = {title: float(value) if scores.num_objects else None for title, value in zip(titles, values, strict=True)}
    return {'objects': scores.num_objects, **known}


def _worst_sheet(worst: Sequence[tuple[ImageResult, int]], names: Sequence[str]) -> np.ndarray:
    pictures, captions = [], []
    for result, count in worst:
        image = read_image(result.path)
        pictures.append(draw_objects(image, result.true_boxes, result.true_labels, names))
        pictures.append(draw_objects(image, result.boxes, result.labels, names, result.scores))
        captions += [f'labels: {Path(result.path).name}', f'detections: {count} wrong or missed']
    return contact_sheet(pictures, columns=4, captions=captions)
