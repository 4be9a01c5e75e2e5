import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.labelling.labeller import outlines_of
from mine_mm.labelling.picking import GRID, REPEAT_SHARE, Picker, sketch


def scene(seed, person_at=None):
    image = cv2.resize(np.random.default_rng(seed).integers(60, 160, (9, 16, 3), np.uint8), (640, 360))
    if person_at is not None:
        image[200:270, person_at : person_at + 25] = 10
    return image


def test_noise_exposure_and_a_clock_are_repeats_and_a_person_is_not():
    picker, rng = Picker(50), np.random.default_rng(0)
    for second in range(30):
        image = scene(0, 300 if second == 17 else None) * rng.uniform(0.8, 1.2) + rng.normal(0, 6, (360, 640, 3))
        image = image.clip(0, 255).astype(np.uint8)
        cv2.putText(image, f'10:41:{second:02}', (10, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 255))
        picker.offer(second, 'camera', sketch(image))
    assert (picker.items, picker.repeats) == ([0, 17], 28)


def test_a_brief_scene_is_kept_beside_a_long_one():
    picker = Picker(3)
    for number, (seed, x) in enumerate([*((0, x) for x in range(0, 600, 30)), (1, 0), (2, 0), (0, 15)]):
        picker.offer((seed, number), 'video', sketch(scene(seed, x)))
    assert [seed for seed, _ in picker.items] == [0, 1, 2]


def test_a_busy_camera_leaves_a_quiet_one_its_share():
    picker = Picker(8)
    for number in range(20):
        picker.offer('quiet', 'quiet', sketch(scene(0, 30 * number)))
    for number in range(20):
        picker.offer('busy', 'busy', sketch(scene(1 + number)))
    assert picker.items == ['quiet'] * 4 + ['busy'] * 4


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 60)), max_size=25), st.integers(1, 6))
def test_no_two_picks_are_near_and_each_item_is_held_or_let_go(offers, count):
    """A sketch has its first cells lit, so two differ in as many cells as their numbers do."""
    cells = GRID[0] * GRID[1]
    picker = Picker(count, [np.zeros(cells, np.uint8)])
    let_go = [
        picker.offer(n, source, (np.arange(cells) < lit) * np.uint8(255)) for n, (source, lit) in enumerate(offers)
    ]
    assert len(picker.items) <= count
    assert sorted(picker.items + [n for n in let_go if n is not None]) == list(range(len(offers)))
    assert (np.diff(sorted([0, *(offers[n][1] for n in picker.items)])) >= REPEAT_SHARE * cells).all()


def test_an_outline_keeps_its_holes():
    region = np.zeros((60, 90), bool)
    region[5:55, 5:85], region[20:40, 15:35], region[20:40, 50:70] = True, False, False
    (outline,) = outlines_of(region)
    assert cv2.contourArea(outline) == pytest.approx(region.sum(), abs=40)
    assert [cv2.pointPolygonTest(outline, (x, 30), False) for x in (10, 25, 42, 60)] == [1, -1, 1, -1]
