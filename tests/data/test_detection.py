"""What all formats share: matching labels to images, classes, negatives and problems."""

import pytest

from mine_mm.data.detection import read_detection_data
from mine_mm.errors import UserError

PERSON, HELMET = ('person', 40, 15, 60, 35), ('helmet', 45, 15, 55, 20)


def test_all_problems_are_reported_at_once(folder):
    folder.images('good.jpg', 'also.jpg', 'spelt.jpg', 'torn.jpg', 'gbk.jpg')
    folder.write('cut.jpg', folder.image('cut.jpg').read_bytes()[:-100])
    for name in ('good', 'also', 'cut', 'orphan'):
        folder.write(f'{name}.xml', folder.voc([PERSON]))
    folder.write('spelt.xml', folder.voc([HELMET, ('Person', *PERSON[1:])]))
    folder.write('torn.xml', folder.voc([PERSON])[:-20])
    folder.write('gbk.xml', folder.voc([('工人', *PERSON[1:])]).encode('gbk'))
    index = read_detection_data(folder.root)
    causes = {
        ('cut.jpg', None): 'truncated',
        ('gbk.xml', 3): 'UTF-8',
        ('orphan.xml', None): 'is missing',
        ('spelt.xml', 4): '"Person" and "person" look like two spellings',
        ('torn.xml', 3): 'not valid XML',
    }
    assert list(folder.problems(index)) == list(causes)
    assert all(causes[place] in message for place, message in folder.problems(index).items())
    assert folder.boxes(index) == {'good.jpg': [PERSON], 'also.jpg': [PERSON]}
    assert index.classes == ('helmet', 'person')


def test_a_subset_of_classes_keeps_the_order_given_and_every_image(folder):
    folder.images('a.jpg', 'b.jpg')
    folder.write('a.xml', folder.voc([HELMET, ('lamp', 1, 1, 9, 9), PERSON]))
    folder.write('b.xml', folder.voc([('lamp', 1, 1, 9, 9), ('Lamp', 1, 1, 9, 9)]))
    index = read_detection_data(folder.root, classes=['person', 'helmet'])
    assert index.classes == ('person', 'helmet')
    assert folder.boxes(index) == {'a.jpg': [HELMET, PERSON], 'b.jpg': []}
    assert read_detection_data(folder.root, classes=['lamp', 'Lamp']).problems == []
    assert list(folder.problems(read_detection_data(folder.root, classes=['lamp']))) == [('b.xml', 4)]
    with pytest.raises(UserError, match=r"\['worker'\].*\['Lamp', 'helmet', 'lamp', 'person'\]"):
        read_detection_data(folder.root, classes=['worker'])


def test_images_without_labels_are_negatives_only_near_labelled_ones(folder):
    folder.yolo('train/a', 'val/b')
    folder.images('images/train/clear.png', 'images/train/night/dark.png', 'images/train/masks/a.png')
    folder.images('images/test/unseen.png', 'figures/plot.png')
    index = read_detection_data(folder.root)
    assert folder.names(index) == {'train': ['a', 'clear', 'dark'], 'val': ['b']}
    assert [note.partition(':')[0] + note[-12:] for note in index.notes] == [
        'Images without a label file are taken to show no objects and 1 more.',
        'Images in folders without any labels are not used and 2 more.',
    ]


def test_a_label_never_takes_a_namesake_from_another_camera(folder):
    folder.yolo('cam1/1', 'cam1/2', 'cam2/1')
    folder.path('images/cam1/2.png').rename(folder.path('images/cam2/2.png'))
    index = read_detection_data(folder.root)
    assert folder.boxes(index) == {
        'images/cam1/1.png': [PERSON],
        'images/cam2/1.png': [PERSON],
        'images/cam2/2.png': [],
    }
    assert list(folder.problems(index)) == [('2.txt', None)]


def test_folders_of_any_name_and_the_stated_file_name_as_a_last_resort(folder):
    folder.images('photos/a.JPG', 'photos/b.png', 'more/c.jpg')
    folder.write('an2/A.xml', folder.voc([PERSON], filename='b.png'))
    folder.write('an2/b.png.xml', folder.voc([HELMET]))
    folder.write('more/renamed.xml', folder.voc([HELMET, PERSON], filename='C:\\old\\c.jpg'))
    expected = {'photos/a.JPG': [PERSON], 'photos/b.png': [HELMET], 'more/c.jpg': [HELMET, PERSON]}
    assert folder.boxes(read_detection_data(folder.root)) == expected


def test_two_images_for_one_label_are_both_withheld(folder):
    folder.yolo('a', 'b')
    folder.image('images/a.jpg')
    index = read_detection_data(folder.root)
    assert folder.boxes(index) == {'images/b.png': [PERSON]}
    assert 'may belong to' in folder.problems(index)['a.txt', None]


def test_an_image_labelled_only_in_another_format_is_no_negative(folder):
    folder.yolo('a', 'b', 'c')
    folder.image('images/d.png')
    folder.write('images/a.xml', folder.voc([HELMET]))
    folder.write('images/d.xml', folder.voc([HELMET]))
    index = read_detection_data(folder.root)
    assert folder.boxes(index) == {f'images/{name}.png': [PERSON] for name in 'abc'}
    assert 'the other labels are yolo' in folder.problems(index)['d.xml', None]


def test_links_are_followed_but_not_in_circles(folder, new_folder):
    folder.yolo('a')
    linked = new_folder()
    for name in ('images', 'labels', 'classes.txt'):
        linked.path(name).symlink_to(folder.root / name)
    folder.path('images/again').symlink_to(linked.root)
    assert linked.boxes(read_detection_data(linked.root)) == {'images/a.png': [PERSON]}


def test_a_read_only_folder_is_read_and_left_as_it_was(folder):
    folder.yolo(*'abcde')
    paths = [folder.root, *folder.root.rglob('*')]
    before = [path.stat().st_mtime_ns for path in paths]
    try:
        for path in paths:
            path.chmod(0o555)
        assert len(folder.boxes(read_detection_data(folder.root))) == 5
    finally:
        for path in paths:
            path.chmod(0o755)
    assert [path.stat().st_mtime_ns for path in (folder.root, *folder.root.rglob('*'))] == before


def test_a_folder_that_is_missing_empty_or_unlabelled(folder):
    with pytest.raises(UserError, match='no such file or folder'):
        read_detection_data(folder.root / 'nowhere')
    with pytest.raises(UserError, match='has no images and no Pascal VOC'):
        read_detection_data(folder.root)
    with pytest.raises(UserError, match='is not a data set'):
        read_detection_data(folder.image('a.jpg'))
    folder.write('labels.json', '{"images": [\n')
    with pytest.raises(UserError, match=r'(?s)has 1 images and no.*labels\.json:2: is not valid JSON'):
        read_detection_data(folder.root)
