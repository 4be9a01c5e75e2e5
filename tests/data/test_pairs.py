import pytest

from mine_mm.data.pairs import read_image_data
from mine_mm.errors import UserError


def pairs(index):
    return {
        record.image.relative_to(index.root).as_posix(): record.reference.relative_to(index.root).as_posix()
        for records in index.splits.values()
        for record in records
    }


@pytest.mark.parametrize(
    'expected',
    [
        {'low/1.png': 'high/1.JPG', 'low/10.png': 'high/10.png'},
        {'Train/Low/low001.png': 'Train/Normal/normal001.png', 'Test/Low/low001.png': 'Test/Normal/normal001.png'},
        {'input/train/a.png': 'target/train/a.png', 'input/val/a.png': 'target/val/a.png'},
        {'train_hazy/05_hazy.png': 'train_GT/05_GT.jpg'},
        {'low_light/a.png': 'normal_light/a.png'},
        {'hazy/4_1.jpg': 'GT/4.jpg', 'hazy/4_2.jpg': 'GT/4.jpg'},
    ],
)
def test_pairs_are_matched_by_stem(folder, expected):
    folder.images(*expected, *expected.values())
    index = read_image_data(folder.root)
    assert (index.format, pairs(index), index.problems) == ('pairs', expected, [])


def test_broken_pairs_are_all_reported(folder):
    folder.images('low/a.png', 'high/a.png', 'low/a_1.png', 'low/b.png', 'low/c.png', 'high/spare.png')
    folder.images('low/d.png', 'high/d.png', 'high/d.jpg')
    folder.image('high/b.png', (50, 50))
    folder.write('high/c.png', 'not a picture')
    index = read_image_data(folder.root)
    assert pairs(index) == {'low/a.png': 'high/a.png'}
    causes = {'a_1.png': 'no reference', 'b.png': 'is 100x50, but', 'c.png': 'damaged', 'd.png': 'may have'}
    assert {name: causes[name] in message for (name, _), message in folder.problems(index).items()} == dict.fromkeys(
        causes, True
    )
    assert any('in no pair' in note and 'spare.png' in note for note in index.notes)


def test_the_pairs_of_one_scene_stay_on_one_side(folder):
    folder.images(*(f'hazy/{scene}_{level}.png' for scene in 'abcde' for level in '12'))
    folder.images(*(f'GT/{scene}.png' for scene in 'abcde'))
    for seed in range(5):
        first, second = read_image_data(folder.root, seed=seed).splits['val']
        assert first.reference == second.reference


def test_images_alone_have_no_reference(folder):
    images = folder.images('low/train/a.png', 'low/val/b.png')
    index = read_image_data(folder.root)
    assert (index.format, index.splits) == ('images', {'train': [(images[0], None)], 'val': [(images[1], None)]})


def test_a_labelled_folder_keeps_its_splits_and_its_labels_need_not_be_sound(folder):
    folder.yolo('dark/a', 'normal/a', row='broken')
    folder.write('data.yaml', 'train: images/normal\nval: images/dark\nnames: [person]')
    index = read_image_data(folder.root)
    assert (index.format, index.problems) == ('images', [])
    assert index.splits['val'] == [(folder.root / 'images/dark/a.png', None)]


def test_an_empty_folder(folder):
    with pytest.raises(UserError, match='has no JPEG'):
        read_image_data(folder.root)
