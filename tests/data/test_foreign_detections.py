import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mine_mm.data.detection import read_detection_data
from mine_mm.data.foreign_detections import Found, read_detections
from mine_mm.data.images import write_image
from mine_mm.errors import UserError

WANTED = {'007': [Found('helmet', 0.5, [10, 5, 30, 15])], 'b.1': [Found('person', 0.25, [0, 0, 20, 20])], 'c': []}


@pytest.fixture(scope='module')
def index(tmp_path_factory):
    """COCO data, whose ids are neither its stems nor its classes' places."""
    root = tmp_path_factory.mktemp('coco')
    for split, stems in dict(train=['d', 'e'], val=list(WANTED)).items():
        images = [dict(id=number, file_name=f'{stem}.png') for number, stem in enumerate(stems, 6)]
        for stem in stems:
            write_image(root / split / f'{stem}.png', np.full((20, 40, 3), ord(stem[0]), np.uint8))
        boxes = [dict(id=label, image_id=6, category_id=label, bbox=[1, 1, 9, 9]) for label in (3, 5)]
        classes = [dict(id=3, name='person'), dict(id=5, name='helmet')]
        (root / f'{split}.json').write_text(json.dumps(dict(images=images, annotations=boxes, categories=classes)))
    return read_detection_data(root)


def read(path, index, classes=None, order=('person', 'helmet')):
    found = read_detections(path, index, index.splits['val'], classes, order)
    return {image.stem: some for image, some in found.items()}


def entries(images, labels, key='image_id'):
    boxes = [dict(bbox=[10, 5, 20, 10], score=0.5), dict(bbox=[0, 0, 20, 20], score=0.25)]
    return [
        {'image_id': 0, key: image, 'category_id': label, **box}
        for image, label, box in zip(images, labels, boxes, strict=True)
    ]


@pytest.mark.parametrize(
    ('document', 'classes'),
    [
        (entries([6, 7], [5, 3]), None),  # the data's own ids
        (entries(['007', 'b.1'], [1, 0]), None),
        (entries(['007', 'b.1'], ['1', '0']), None),
        (entries(['007.png', 'C:\\val\\b.1.png'], [2, 1], 'file_name'), None),
        (entries(['007', 'b.1'], [9, 4]), {4: 'person', 9: 'helmet'}),
        (
            dict(
                annotations=entries([1, 2], [1, 2]),
                images=[dict(id=1, file_name='007.png'), dict(id=2, file_name='b.1.png')],
                categories=[dict(id=1, name='helmet'), dict(id=2, name='person')],
            ),
            None,
        ),
    ],
)
def test_each_form_of_coco_results(index, tmp_path, document, classes):
    (file := tmp_path / 'results.json').write_text(json.dumps(document), encoding='utf-8-sig')
    assert read(file, index, classes) == WANTED


def test_yolo_files_with_their_own_class_list_and_another_splits_image(index, tmp_path):
    (tmp_path / 'labels').mkdir()
    texts = {'007': '0 0.5 0.5 0.5 0.5 0.5\r\n\r\n', 'b.1': '1 .25 .5 .5 1 .25', 'd': '0 .5 .5 .5 .5 .9'}
    for stem, text in (texts | dict(classes='helmet\nperson')).items():
        (tmp_path / f'labels/{stem}.txt').write_text(text)
    assert read(tmp_path, index) == WANTED


@pytest.mark.parametrize(
    ('name', 'text', 'words'),
    [
        ('c.txt', '0 .5 .5 .5 .5', 'Save the scores'),
        ('c.txt', '0 20 10 8 8 .5', 'pixel coordinates'),
        ('c.txt', '2 .5 .5 .5 .5 .5', 'class id 2 has no name'),
        ('x.txt', '0 .5 .5 .5 .5 .5', 'is missing'),
        ('d.txt', '0 .5 .5 .5 .5 .5', 'has nothing for the 3 images'),
        ('a.json', json.dumps(entries(['007', 'c'], [1, 1])), 'do not show which classes'),
        ('a.json', '[{"image_id": "c"}]', 'category_id'),
    ],
)
def test_doubt_is_named(index, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=words):
        read(tmp_path if name.endswith('txt') else tmp_path / name, index)


def test_ids_are_not_guessed_where_the_data_has_no_numbering(index, tmp_path):
    (tmp_path / 'c.txt').write_text('0 .5 .5 .5 .5 .5')
    (tmp_path / 'a.json').write_text(json.dumps(entries(['007', 'c'], [1, 0])))
    for path in (tmp_path, tmp_path / 'a.json'):
        with pytest.raises(UserError, match='classes='):
            read(path, index, order=())


VALUES = st.recursive(st.none() | st.integers(-1, 7) | st.floats() | st.sampled_from(['c', '']), st.lists, max_leaves=5)


@settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(['image_id', 'category_id', 'bbox', 'score', 'file_name']), VALUES)
def test_any_value_gives_sound_boxes_or_a_message(index, tmp_path, key, value):
    first, second = entries([6, 7], [5, 3])
    (file := tmp_path / 'results.json').write_text(json.dumps([first | {key: value}, second]))
    try:
        found = [each for some in read(file, index).values() for each in some]
    except UserError as error:
        assert 'results.json' in str(error)
    else:
        assert all(0 <= each.score <= 1 and np.isfinite(each.box).all() for each in found)
