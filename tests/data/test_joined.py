from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.index import DataIndex
from mine_mm.data.joined import join_indexes
from mine_mm.data.records import Box, LabelledImage
from mine_mm.errors import UserError


def folder(root, classes, **counts):
    """Each image has one box of each class, and bytes of its own."""
    root.mkdir(exist_ok=True)
    splits = {split: [root / f'{split}{number}.jpg' for number in range(count)] for split, count in counts.items()}
    for file in (file for files in splits.values() for file in files):
        file.write_text(str(file))
    boxes = tuple(Box(name, 1, 2, 3, 4) for name in classes)
    records = {split: [LabelledImage(file, 40, 30, boxes) for file in files] for split, files in splits.items()}
    return DataIndex(root, 'yolo', records, tuple(classes))


def test_classes_join_by_name_and_an_unlabelled_one_covers_the_image(tmp_path):
    parts = [folder(tmp_path / 'a', ['person', 'helmet'], train=1), folder(tmp_path / 'b', ['bolt', 'Person'], train=1)]
    joined = join_indexes(parts, [1, 1], None)
    assert joined.classes == ('person', 'helmet', 'bolt')
    first, second = joined.splits['train']
    assert first.boxes[2:] == (Box('bolt', 0, 0, 40, 30, True),)
    assert second.boxes == (Box('bolt', 1, 2, 3, 4), Box('person', 1, 2, 3, 4), Box('helmet', 0, 0, 40, 30, True))
    assert [box.label for box in join_indexes(parts, [1, 1], ['person']).splits['train'][1].boxes] == ['person']


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.tuples(st.floats(0.1, 9), st.floats(0.1, 9)), st.tuples(st.integers(1, 9), st.integers(1, 9)))
def test_a_weight_repeats_training_images_evenly_and_drops_none(tmp_path_factory, weights, counts):
    parts = [folder(tmp_path_factory.mktemp('part'), ['a'], train=count, val=1) for count in counts]
    joined = join_indexes(parts, weights, None)
    shown = Counter(record.image for record in joined.splits['train'])
    for part, weight in zip(parts, weights, strict=True):
        times = [shown[record.image] for record in part.splits['train']]
        assert min(times) >= 1 and all(abs(each - weight / min(weights)) < 2 for each in times)
        assert sum(times) == pytest.approx(len(times) * weight / min(weights), abs=1)
    assert len(joined.splits['val']) == 2


def test_an_image_that_another_folder_scores_is_not_trained_on(tmp_path):
    parts = [folder(tmp_path / 'a', ['x'], train=2), folder(tmp_path / 'b', ['x'], train=1, val=1)]
    (tmp_path / 'a/train0.jpg').write_bytes((tmp_path / 'b/val0.jpg').read_bytes())
    trained = [record.image for record in join_indexes(parts, [1, 1], None).splits['train']]
    assert trained == [tmp_path / 'a/train1.jpg', tmp_path / 'b/train0.jpg']


@pytest.mark.parametrize(('wanted', 'message'), [(['z'], "No folder has the class 'z'"), (['x'], 'labels none of')])
def test_a_class_that_nobody_labels_and_a_folder_that_adds_nothing_are_refused(tmp_path, wanted, message):
    with pytest.raises(UserError, match=message):
        join_indexes([folder(tmp_path / 'a', ['x'], train=1), folder(tmp_path / 'b', ['y'], train=1)], [1, 1], wanted)
