import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mine_mm.imaging import contacts
from mine_mm.imaging.contacts import class_shares, contact_edges, contact_lines, mean_symmetric_distance


def test_a_seam_a_lens_and_no_contact():
    mask = np.ones((20, 30), np.uint8)
    mask[:5], mask[10:13, 4:8], mask[:, 25:] = 2, 2, 0
    seam, lens = (line.tolist() for line in contact_lines(mask, 1, 2))
    assert seam == [[0, 5], [25, 5]]
    assert lens[0] == lens[-1] and sorted(lens[1:]) == [[4, 10], [4, 13], [8, 10], [8, 13]]
    assert contact_lines(mask, 1, 3) == contact_lines(mask[:1, :1], 1, 2) == []
    assert class_shares(mask, 'abcd') == dict(a=100 / 600, b=363 / 600, c=137 / 600, d=0)


@settings(derandomize=True, deadline=None)
@given(arrays(np.uint8, st.tuples(st.integers(1, 8), st.integers(1, 8)), elements=st.integers(0, 2)))
def test_the_lines_cover_each_edge_between_the_two_classes_once(mask):
    wanted = []
    for y, x in np.ndindex(mask.shape):
        if set(mask[y, x : x + 2]) == {1, 2}:
            wanted.append([[x + 1, y], [x + 1, y + 1]])
        if set(mask[y : y + 2, x]) == {1, 2}:
            wanted.append([[x, y + 1], [x + 1, y + 1]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contacts, '_simplified', lambda line: line)
        steps = [sorted(step) for line in contact_lines(mask, 1, 2) for step in itertools.pairwise(line.tolist())]
    assert sorted(steps) == sorted(wanted)
    assert all(len(line) >= 2 for line in contact_lines(mask, 1, 2))


def test_the_distance_is_worked_by_hand():
    true, found = np.ones((2, 30, 10), np.uint8)
    true[10:], found[13:], found[25:] = 2, 2, 1
    edges = [contact_edges(mask, 1, 2) for mask in (true, found)]
    assert mean_symmetric_distance(*edges) == mean_symmetric_distance(*edges[::-1]) == (3 + (3 + 15) / 2) / 2
