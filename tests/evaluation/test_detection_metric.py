import json

import numpy as np
import pytest
import torch

import mine_mm.det  # noqa: F401

# isort: split
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mine_mm.data.images import write_image
from mine_mm.evaluation.detection_metric import DetectionMetric
from mine_mm.evaluation.detection_scores import confusions

A, B, FAR = [0, 0, 10, 10], [20, 20, 30, 30], [50, 50, 60, 60]


def instances(rows, columns):
    rows = torch.tensor(rows, dtype=torch.float).reshape(-1, columns)
    return dict(bboxes=rows[:, :4], labels=rows[:, 4].long(), scores=rows[:, -1])


def metric_of(images, names, folder, **settings):
    """`images` holds (objects, crowds, detections), as rows of box, label and score."""
    write_image(folder / 'image.png', np.zeros((64, 64, 3), np.uint8))
    metric = DetectionMetric(out_dir=str(folder), **settings)
    metric.dataset_meta = dict(classes=names)
    for true, crowd, found in images:
        parts = dict(gt_instances=instances(true, 5), ignored_instances=instances(crowd, 5), ori_shape=(900, 900))
        metric.process(None, [dict(img_path=str(folder / 'image.png'), pred_instances=instances(found, 6), **parts)])
    return metric


def report(folder):
    return json.loads((folder / 'metrics.json').read_text(encoding='utf-8'))['classes']


@pytest.mark.parametrize('seed', range(12))
def test_average_precisions_equal_pycocotools(seed, tmp_path):
    rng = np.random.default_rng(seed)

    def boxes(count):
        return [[x, y, x + w, y + h, int(rng.integers(3))] for x, y, w, h in rng.integers(10, 200, (count, 4)).tolist()]

    def near(rows):
        moved = ([*(np.array(row[:4]) + rng.integers(-4, 5, 4)).clip(0).tolist(), row[4]] for row in rows)
        return [[x1, y1, max(x2, x1 + 1), max(y2, y1 + 1), label] for x1, y1, x2, y2, label in moved]

    images = []
    for number in range(12):
        true, crowd = boxes(rng.integers(6)), boxes(number % 2)
        true += near(true[:2]) + true[:1]  # rivals for one detection, and a tie between them
        crowd += near(true[-1:])
        found = near(true * 2 + crowd) + boxes(400 if number == 0 else number % 4)
        images.append((true, crowd, [[*row, int(rng.integers(1, 64)) / 64] for row in found]))  # scores tie often
    metrics = metric_of(images, ('a', 'b', 'c', 'absent'), tmp_path).evaluate(12)

    def entry(image, row, **extra):
        x1, y1, x2, y2, label = row[:5]
        return dict(
            image_id=image, category_id=label, bbox=[x1, y1, x2 - x1, y2 - y1], area=(x2 - x1) * (y2 - y1), **extra
        )

    truths = [entry(n, row, iscrowd=k) for n, image in enumerate(images) for k in (0, 1) for row in image[k]]
    coco = COCO()
    coco.dataset = dict(info={}, images=[dict(id=n) for n in range(12)], categories=[dict(id=n) for n in range(4)])
    coco.dataset['annotations'] = [dict(row, id=n + 1) for n, row in enumerate(truths)]
    coco.createIndex()
    found = coco.loadRes([entry(n, row, score=row[5]) for n, image in enumerate(images) for row in image[2]])
    reference = COCOeval(coco, found, 'bbox')
    reference.evaluate(), reference.accumulate(), reference.summarize()
    assert [metrics[key] for key in ('mAP50-95', 'mAP50', 'mAP75')] == pytest.approx(reference.stats[:3], abs=1e-12)
    sizes = json.loads((tmp_path / 'metrics.json').read_text(encoding='utf-8'))['sizes']
    by_size = [sizes[size]['mAP50-95'] if size in sizes else -1 for size in ('small', 'medium', 'large')]
    assert by_size == pytest.approx(reference.stats[3:6], abs=1e-12)
    table = reference.eval['precision'][:, :, 1, 0, 2]
    row = report(tmp_path)['b']
    assert [row['AP50'], row['AP75'], row['AP50-95']] == pytest.approx([table[0].mean(), table[5].mean(), table.mean()])
    assert report(tmp_path)['absent']['AP50'] is None


HAND_WORKED = [  # in order of score: right, wrong, right, wrong, wrong; and one object is missed
    ([[*A, 0], [*B, 0]], [], [[*A, 0, 0.875], [*FAR, 0, 0.75], [*B, 0, 0.5]]),
    ([[*A, 0]], [], []),
    ([], [], [[*A, 0, 0.25], [*B, 0, 0.125]]),
    ([], [], []),
]


@pytest.mark.parametrize(
    ('given', 'expected'),
    [(None, (0.5, 2 / 3, 2 / 3, 2 / 3, 0)), (0.8, (0.8, 1, 1 / 3, 0.5, 0)), (0.2, (0.2, 0.5, 2 / 3, 4 / 7, 0.5))],
)
def test_precision_recall_and_false_alarms_worked_by_hand(given, expected, tmp_path):
    metrics = metric_of(HAND_WORKED * 10, ('a',), tmp_path, threshold=given).evaluate(40)
    assert [metrics[key] for key in ('threshold', 'precision', 'recall', 'F1', 'false_alarm_rate')] == pytest.approx(
        expected
    )
    assert report(tmp_path)['a']['best threshold'] == 0.5


@pytest.mark.parametrize('true', [[], [[*A, 0]]])
def test_no_detections_scores_zero(true, tmp_path):
    metrics = metric_of([(true, [], [])], ('a',), tmp_path).evaluate(1)
    assert [metrics[key] for key in ('mAP50-95', 'mAP50', 'precision', 'recall', 'F1')] == [0] * 5


def test_confusions_tell_a_wrong_class_from_a_miss_and_a_false_alarm(tmp_path):
    images = [
        ([[*A, 0], [*B, 1]], [], [[*A, 1, 0.9], [*FAR, 0, 0.8]]),
        ([[*A, 1]], [[*B, 0]], [[*A, 1, 0.9], [*B, 0, 0.9]]),
    ]
    results = metric_of(images, ('a', 'b'), tmp_path).results
    assert sorted(confusions(results, 2)) == [(0, 0, 1), (0, 1, 2), (0, 2, 0), (1, 1, 1)]


@pytest.mark.filterwarnings('ignore:Glyph')
def test_class_names_stay_text(tmp_path, capsys):
    names = ('[red]a|b', r'$\frac$ <b>', '安全帽')
    metric_of([([[*A, 0], [*B, 1], [*FAR, 2]], [], [])], names, tmp_path).evaluate(1)
    assert '[red]a|b' in capsys.readouterr().out
    cells = [line.split(' | ')[0] for line in (tmp_path / 'table.md').read_text(encoding='utf-8').splitlines()[2:5]]
    assert cells == [r'| \[red\]a\|b', r'| \$\\frac\$ \<b\>', '| 安全帽']
    assert tuple(report(tmp_path)) == names


def test_a_class_that_an_image_does_not_label_raises_no_alarm_there(tmp_path):
    unlabelled = [[0, 0, 900, 900, 1]]
    images = [([[*A, 1]], [], [[*A, 1, 0.6]]), ([], unlabelled, [[*B, 1, 0.9]])]
    metrics = metric_of(images, ('a', 'b'), tmp_path, threshold=0.5).evaluate(2)
    assert (metrics['mAP50'], metrics['false_alarm_rate']) == (1, 0)


@pytest.mark.parametrize(('count', 'threshold'), [(9, 0.4), (10, 0.0275)])
def test_no_threshold_is_picked_on_too_few_images(tmp_path, count, threshold):
    image = [[*A, 0], [*B, 0]], [], [[*A, 0, 0.0275], [*B, 0, 0.0275]]
    metric = metric_of([image] * count, ('a',), tmp_path, fallback_threshold=0.4)
    assert metric.evaluate(count)['threshold'] == pytest.approx(threshold)


@pytest.mark.parametrize('order', [[0, 1, 2, 3], [1, 0, 3, 2]], ids=['padded below', 'padded at the right'])
def test_a_detection_counts_only_inside_the_image(order):
    def turned(*rows, columns):
        return instances([[*np.take(row, order), *row[4:]] for row in rows], columns)

    cut_off, spilling, in_padding = [10, 40, 30, 50, 0], [10, 40, 30, 90, 0, 0.6], [10, 60, 30, 90, 0, 0.9]
    metric = DetectionMetric(threshold=0.5)
    metric.dataset_meta = dict(classes=['person'])
    for true, found in ([cut_off], [spilling, in_padding]), ([], [in_padding]):
        parts = dict(gt_instances=turned(*true, columns=5), ignored_instances=turned(columns=5), img_path='')
        shape = (50, 100) if order[0] == 0 else (100, 50)
        metric.process(None, [dict(parts, pred_instances=turned(*found, columns=6), ori_shape=shape)])
    scores = metric.evaluate(2)
    assert (scores['mAP50-95'], scores['precision'], scores['false_alarm_rate']) == pytest.approx((1, 1, 0))
