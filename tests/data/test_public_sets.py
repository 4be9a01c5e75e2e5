"""Public data sets as their authors saved them. The figures are counted from the files by other means."""

import pytest

from mine_mm.data.detection import read_detection_data
from mine_mm.data.pairs import read_image_data
from mine_mm.data.summary import summarise


@pytest.mark.parametrize(
    ('name', 'format', 'classes', 'boxes', 'missing'),
    [
        ('voc-labelimg', 'voc', 2, 2, 0),
        ('voc-zero-size', 'voc', 1, 1, 1),
        ('voc-windows-path', 'voc', 1, 5, 2),
        ('voc-cumt-helmet', 'voc', 3, 4, 1),
        ('labelme', 'labelme', 11, 14, 0),
        ('coco-roboflow', 'coco', 13, 376, 26),
        ('coco-cvat', 'coco', 8, 91, 12),
        ('yolo-ultralytics', 'yolo', 11, 48, 1),
        ('yolo-roboflow', 'yolo', 3, 2, 0),
    ],
)
def test_labels_in_the_wild(shared_data, name, format, classes, boxes, missing):
    summary = summarise(read_detection_data(shared_data / 'labels-in-the-wild' / name))
    assert (summary['format'], len(summary['classes'])) == (format, classes)
    assert sum(sum(split['boxes'].values()) for split in summary['splits'].values()) == boxes
    assert ['is missing' in problem['message'] for problem in summary['problems']] == [True] * missing


@pytest.mark.parametrize(
    ('name', 'label', 'expected'),
    [
        ('hardhat-workers', 'helmet', {'train': (724, 1498), 'val': (219, 502)}),
        ('smoke-sequences', 'smoke', {'train': (403 + 151, 403), 'val': (97 + 42, 97)}),
        ('smoke-cctv', 'smoke', {'train': (143 + 28, 145), 'val': (23 + 24, 26)}),
    ],
)
def test_labelled_sets(shared_data, name, label, expected):
    index = read_detection_data(shared_data / name, classes=[label])
    counts = {split: (len(each), sum(len(record.boxes) for record in each)) for split, each in index.splits.items()}
    assert (counts, index.problems, index.overlaps) == (expected, [], [])


@pytest.mark.parametrize(
    ('name', 'format', 'expected'),
    [
        ('lol', 'pairs', {'train': 112, 'val': 14, 'test': 15}),
        ('haze-dense', 'pairs', {'train': 42, 'val': 7}),
        ('haze-rw', 'pairs', {'train': 15, 'val': 5}),
        ('lime', 'images', {'train': 7, 'val': 2}),
    ],
)
def test_enhancement_sets(shared_data, name, format, expected):
    index = read_image_data(shared_data / name)
    counts = {split: len(records) for split, records in index.splits.items()}
    assert (index.format, counts, index.problems) == (format, expected, [])
