"""A validation split that we make has no frame whose neighbour is trained on."""

import hashlib

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.detection import read_detection_data
from mine_mm.data.images import write_image
from mine_mm.data.pairs import read_image_data
from mine_mm.data.segmentation import read_segmentation_data


def frame(scene, moment):
    """A slow pan over a scene, with a person who walks through it."""
    wall = cv2.resize(np.random.default_rng(scene).integers(30, 220, (6, 16, 3), np.uint8), (200, 50))
    image = wall[:, moment // 2 : moment // 2 + 100].copy()
    image[20:30, 2 * moment : 2 * moment + 4] = 0
    return image


def film(folder, lengths, name=lambda number: f'f{number}', row=lambda scene: '0 0.5 0.5 0.2 0.4'):
    """The scene of each stem."""
    scenes = [(scene, moment) for scene, length in enumerate(lengths) for moment in range(length)]
    folder.write('classes.txt', 'person')
    for number, (scene, moment) in enumerate(scenes):
        write_image(folder.path(f'images/{name(number)}.jpg'), frame(scene, moment))
        folder.write(f'labels/{name(number)}.txt', row(scene))
    return {name(number): scene for number, (scene, _) in enumerate(scenes)}


def sides(folder, index, scenes):
    return [{scenes[name] for name in names} for names in folder.names(index).values()]


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.integers(6, 14), min_size=2, max_size=6), st.integers(0, 9), st.booleans())
def test_each_scene_stays_on_one_side_whatever_the_files_are_called(new_folder, lengths, seed, is_shuffled):
    folder = new_folder()
    scenes = film(folder, lengths, lambda n: hashlib.sha256(bytes([n])).hexdigest()[:9] if is_shuffled else f'f{n}')
    train, val = sides(folder, read_detection_data(folder.root, seed=seed), scenes)
    assert train.isdisjoint(val)


def test_frames_in_which_something_fills_the_picture_stay_with_their_neighbours(folder):
    scenes = film(folder, [10] * 5)
    for scene in range(5):
        write_image(folder.path(f'images/f{10 * scene + 4}.jpg'), frame(9 + scene, 0))
    for seed in range(4):
        train, val = sides(folder, read_detection_data(folder.root, seed=seed), scenes)
        assert (len(train), len(val)) == (4, 1)


def test_one_scene_is_cut_once_and_that_is_said(folder):
    film(folder, [20])
    index = read_detection_data(folder.root)
    assert folder.names(index)['val'] == ['f16', 'f17', 'f18', 'f19']
    assert any('one scene, which flatters' in note for note in index.notes)


@pytest.mark.parametrize('seed', range(6))
def test_both_sides_get_boxes(folder, seed):
    scenes = film(folder, [4] * 5, row=lambda scene: '0 0.5 0.5 0.2 0.4' * (scene < 2))
    train, val = sides(folder, read_detection_data(folder.root, seed=seed), scenes)
    assert train.isdisjoint(val) and min(train) < 2 and min(val) < 2


@pytest.mark.parametrize(('read', 'other'), [(read_segmentation_data, 'masks'), (read_image_data, 'high')])
def test_masks_and_pairs_too(folder, read, other):
    scenes = {f'{scene}_{moment}': scene for scene in range(5) for moment in range(4)}
    for name, scene in scenes.items():
        image = frame(scene, int(name[2]))
        write_image(folder.path(f'low/{name}.png'), image // 8)
        write_image(folder.path(f'{other}/{name}.png'), image if other == 'high' else np.tri(50, 100, dtype='u1'))
    train, val = sides(folder, read(folder.root), scenes)
    assert (len(train), len(val)) == (4, 1)
