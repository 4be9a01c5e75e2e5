import numpy as np
import pytest

from mine_mm.imaging.draw import can_draw, class_colour, contact_sheet, draw_boxes


def test_a_box_is_outlined_on_a_copy_in_its_colour():
    image = np.zeros((60, 80, 3), np.uint8)
    expected = image.copy()
    expected[20:41, 10:51] = class_colour(3)
    expected[21:40, 11:50] = 0
    assert np.array_equal(draw_boxes(image, np.array([[10.2, 20, 50, 39.8]]), [''], [3]), expected)
    assert not image.any()


@pytest.mark.parametrize('text', ['person 0.93', '安全帽', 'two\nlines'])
@pytest.mark.parametrize('box', [(5, 30, 20, 50), (75, 0, 200, 20), (-9, -9, 9, 9)])
def test_the_whole_tag_stays_inside_the_picture(box, text):
    def ink(box):
        drawn = draw_boxes(np.full((60, 80, 3), 255, np.uint8), [box], [text], [0])
        return (drawn.max(axis=2) < 200).sum()

    assert ink(box) == ink((0, 30, 9, 50)) > 10


def test_no_boxes_and_a_picture_of_one_pixel():
    image = np.full((1, 1, 3), 7, np.uint8)
    assert np.array_equal(draw_boxes(image, np.zeros((0, 4)), [], []), image)
    assert tuple(draw_boxes(image, [[np.nan, 0, np.inf, 5]], ['a'], [0])[0, 0]) == class_colour(0)


def test_colours_are_light_and_distinct():
    colours = np.array([class_colour(number) for number in range(8)])
    assert (colours @ [0.114, 0.587, 0.299]).min() > 100
    assert min(np.abs(a - b).max() for number, a in enumerate(colours) for b in colours[:number]) > 50


def test_a_sheet_lays_pictures_out_in_rows():
    images = [np.full((size, 2 * size, 3), (value, 0, 1), np.uint8) for size, value in ((5, 100), (200, 150), (9, 200))]
    sheet = contact_sheet(images, 2, cell_width=40)
    assert sheet.shape == (4 + 2 * 24, 4 + 2 * 44, 3)
    for (y, x), value in (((4, 4), 100), ((4, 48), 150), ((28, 4), 200)):
        assert (sheet[y : y + 20, x : x + 40] == (value, 0, 1)).all()
    captioned = contact_sheet(images, 2, cell_width=40, captions=['a very long caption', '', ''])
    assert captioned[24:46, 4:44].max() > 150 and captioned[24:46, 44:].max() == 40


def test_a_helmets_tag_does_not_hide_its_wearers():
    image = np.zeros((120, 120, 3), np.uint8)
    person, helmet = (20, 30, 70, 110), (25, 30, 45, 45)
    alone = draw_boxes(image, [person], ['person'], [0])
    assert np.array_equal(draw_boxes(image, [person, helmet], ['person', 'helmet'], [0, 1])[:30], alone[:30])


def test_it_knows_which_names_the_font_lacks():
    assert can_draw('hard hat 1') and not can_draw('a\U000f0000')
