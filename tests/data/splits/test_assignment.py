import os
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.detection import read_detection_data
from mine_mm.data.index import write_split_lists
from mine_mm.data.pairs import read_image_data
from mine_mm.errors import UserError


def test_a_made_split_depends_on_the_seed_and_not_on_the_place(folder, tmp_path):
    folder.yolo(*map(str, range(20)))
    index = read_detection_data(folder.root)
    names = folder.names(index)
    assert (len(names['train']), len(names['val']), index.split_was_made) == (16, 4, True)
    assert 'made with seed 0: 16 for training and 4 for validation' in index.notes[0]
    assert folder.names(read_detection_data(shutil.copytree(folder.root, tmp_path / 'moved'))) == names
    assert folder.names(read_image_data(folder.root)) == names
    assert folder.names(read_detection_data(folder.root, seed=1)) != names


def test_copies_and_roboflow_variants_stay_on_one_side(folder):
    folder.yolo(*(f'{name}_jpg.rf.{number}' for name in 'abc' for number in range(3)), 'd', 'e', 'copy')
    folder.image('images/copy.png', like='images/d.png')
    for seed in range(12):
        val = folder.names(read_detection_data(folder.root, seed=seed))['val']
        assert ('d' in val) == ('copy' in val)
        assert all(sum(name.startswith(f'{each}_') for name in val) in (0, 3) for each in 'abc')


def test_validation_comes_out_of_train_and_never_out_of_test(folder):
    folder.yolo(*(f'train/{name}' for name in 'abcde'), 'test/z')
    names = folder.names(read_detection_data(folder.root))
    assert (sorted(names['train'] + names['val']), len(names['val']), names['test']) == (list('abcde'), 1, ['z'])


def test_only_whole_folder_names_are_splits(folder):
    folder.yolo('mine_train/a', 'test_site/b', '验证集/c')
    assert folder.names(read_detection_data(folder.root)) == {'train': ['a', 'b'], 'val': ['c']}


@pytest.mark.parametrize(
    'line',
    [
        *('b.1', 'b.1.png', 'images/cam/b.1.png', './images/cam/b.1.png', 'D:\\old set\\images\\cam\\B.1.PNG'),
        *('"/home/me/cam/b.1.jpg"', 'images/cam/b.1.png labels/cam/b.1.txt'),
    ],
)
def test_a_list_may_name_an_image_in_many_ways(folder, line):
    folder.yolo('cam/a', 'cam/b.1')
    folder.write('ImageSets/Main/trainval.txt', 'a\nb.1\n')
    folder.write('ImageSets/Main/val.txt', f'\ufeff{line} \r\n\r\n')
    folder.write('ImageSets/Segmentation/val.txt', 'a\n')
    index = read_detection_data(folder.root)
    assert (folder.names(index), index.problems, index.overlaps) == ({'train': ['a'], 'val': ['b.1']}, [], [])


def test_a_list_line_that_is_missing_or_ambiguous(folder):
    folder.yolo('cam1/1', 'cam2/1', 'cam2/2')
    folder.write('train.txt', 'cam1/1.png\ncam1/2.png\n1.png\n')
    problems = folder.problems(read_detection_data(folder.root))
    assert 'is missing' in problems['train.txt', 2]
    assert 'may be' in problems['train.txt', 3]


def test_a_given_list_replaces_its_split_and_takes_its_images_from_the_others(folder, new_folder):
    folder.yolo('train/a', 'train/b', 'val/c')
    index = read_detection_data(folder.root, split_lists={'val': new_folder().write('mine.txt', 'b')})
    assert (folder.names(index), index.overlaps) == ({'train': ['a'], 'val': ['b']}, [])
    assert any('no split names' in note and 'c.png' in note for note in index.notes)
    with pytest.raises(UserError, match=r'gone\.txt: cannot be read'):
        read_detection_data(folder.root, split_lists={'val': folder.root / 'gone.txt'})


def test_an_image_in_two_splits_is_reported_and_not_trained_on(folder):
    folder.yolo('train/a', 'train/b', 'val/c', 'val/copy')
    folder.image('images/val/copy.png', like='images/train/b.png')
    index = read_detection_data(folder.root)
    assert (folder.names(index), index.problems) == ({'train': ['a'], 'val': ['c', 'copy']}, [])
    (overlap,) = index.overlaps
    assert overlap.file.name == 'b.png' and 'two splits, train and val' in overlap.message
    assert sum('two splits' in note for note in index.notes) == 1


def test_files_of_one_size_and_ending_are_not_copies_for_that(folder):
    for name in ('train/a', 'val/b'):
        content = bytearray(folder.image(f'{name}.bmp', like='same').read_bytes())
        content[100] = ord(name[-1])
        folder.write(f'{name}.bmp', bytes(content))
    assert folder.names(read_image_data(folder.root)) == {'train': ['a'], 'val': ['b']}


def test_a_split_given_twice_counts_once(folder):
    folder.yolo(*'abcde')
    folder.write('data.yaml', 'train: images\nval: images\ntest: images\nnames: [person]')
    index = read_detection_data(folder.root)
    assert {split: len(records) for split, records in index.splits.items()} == {'train': 4, 'val': 1}
    assert (index.overlaps, index.split_was_made) == ([], True)


PLACES = st.sampled_from(['train', 'val', 'test', 'other'])


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(files=st.lists(st.tuples(PLACES, st.sampled_from('abcdef'), st.booleans()), min_size=1, max_size=8))
def test_splits_share_no_image_and_recorded_lists_bring_them_back(new_folder, files):
    folder = new_folder()
    for number, (place, content, sound) in enumerate(files):
        folder.yolo(f'{place}/{number % 3}', row='0 0.5 0.5 0.2 0.4' if sound else 'broken')
        folder.image(f'images/{place}/{number % 3}.png', like=content)
    index = read_detection_data(folder.root)
    contents = [{record.image.read_bytes() for record in records} for records in index.splits.values()]
    assert sum(map(len, contents)) == len(set().union(*contents))
    lists = write_split_lists(index, new_folder().root / 'splits')
    assert read_detection_data(folder.root, split_lists=lists, seed=5).splits == index.splits


@pytest.mark.skipif(sys.platform != 'linux', reason='only Linux allows such names')
def test_file_names_need_not_be_utf8_but_a_list_in_another_encoding_is_refused(folder, new_folder):
    folder.yolo('工人', 'b')
    name = os.fsdecode('巷道'.encode('gbk'))
    for file in ('images/b.png', 'labels/b.txt'):
        folder.path(file).rename(folder.path(file.replace('b.', f'{name}.')))
    index = read_detection_data(folder.root)
    assert set(folder.boxes(index)) == {'images/工人.png', f'images/{name}.png'}
    lists = write_split_lists(index, new_folder().root)
    assert read_detection_data(folder.root, split_lists=lists).splits == index.splits
    folder.write('train.txt', '工人'.encode('gbk'))
    with pytest.raises(UserError, match=r'train\.txt:1: is not UTF-8'):
        read_detection_data(folder.root)


def test_a_given_list_wins_over_a_found_split_of_the_same_images(folder, new_folder):
    folder.yolo('train/a', 'val/b')
    index = read_detection_data(folder.root, split_lists={'test': new_folder().write('seen.txt', 'a')})
    assert folder.names(index) == {'val': ['b'], 'test': ['a']}
