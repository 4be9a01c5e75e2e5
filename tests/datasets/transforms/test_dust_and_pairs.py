import cv2
import numpy as np
import pytest
from skimage import data

from mine_mm.datasets.transforms import (
    DustMistSynthesis,
    LuminanceCLAHE,
    RandomEddies,
    RandomInterference,
    RandomPairColour,
    RandomPairView,
)
from mine_mm.errors import UserError
from mine_mm.imaging.analysis import analyse

PHOTO = np.ascontiguousarray(data.astronaut()[::3, ::2, ::-1])


def test_the_four_states_move_the_figures_as_the_paper_reports():
    np.random.seed(0)
    clear = analyse(PHOTO).figures
    low, high, mist = (
        {key: np.mean([row[key] for row in rows]) for key in clear}
        for state in ('low', 'high', 'mist')
        for rows in [[analyse(DustMistSynthesis(state)(dict(img=PHOTO))['img']).figures for _ in range(12)]]
    )
    for key in clear:
        assert clear[key] > low[key] > high[key] and mist[key] > high[key], key
    assert mist['entropy'] < clear['entropy'] and high['highlights'] < 0.001


@pytest.mark.parametrize('model', ['scattering', 'grains'])
@pytest.mark.parametrize('size', [(1, 1), (7, 300), (171, 256)])
def test_dust_is_fixed_in_a_test_and_random_in_training(model, size):
    np.random.seed(0)
    image, transform = cv2.resize(PHOTO, size[::-1]), DustMistSynthesis(model=model, prob=0.5)
    tested = [transform(dict(img=image, test_mode=True))['img'] for _ in range(3)]
    trained = [transform(dict(img=image))['img'] for _ in range(12)]
    assert {(each.shape, each.dtype.name) for each in tested + trained} == {(image.shape, 'uint8')}
    assert len({each.tobytes() for each in tested}) == 1 and tested[0] is not image
    assert 2 < sum(each is image for each in trained) < 10 and len({each.tobytes() for each in trained}) > 2


def test_dust_is_uneven():
    flat = np.full((200, 200, 3), 220, np.uint8)
    dusty = DustMistSynthesis('high', fixed=True)(dict(img=flat))['img']
    assert np.ptp(cv2.resize(dusty, (8, 8), interpolation=cv2.INTER_AREA)) > 20


def test_eddies_add_texture_to_a_share_of_the_pictures():
    np.random.seed(0)
    flat = np.full((90, 70, 3), 200, np.uint8)
    textures = [analyse(RandomEddies(prob=0.5)(dict(img=flat))['img']).figures['texture'] for _ in range(20)]
    assert 5 < sum(texture > 0.1 for texture in textures) == 20 - textures.count(0) < 15


def test_an_unknown_state_is_named():
    with pytest.raises(UserError, match='snow'):
        DustMistSynthesis('snow')


@pytest.mark.parametrize('size', [64, (300, 100)])
def test_geometry_and_colour_go_to_both_images_and_interference_to_one(size):
    np.random.seed(0)
    views = set()
    for _ in range(8):
        pair = RandomPairColour()(RandomPairView(size)(dict(img=PHOTO.copy(), gt=PHOTO.copy())))
        assert pair['img'].shape[1::-1] == tuple(np.broadcast_to(size, 2))
        np.testing.assert_array_equal(pair['img'], pair['gt'])
        views.add(before := pair['gt'].tobytes())
        pair = RandomInterference(prob=1)(pair)
        assert pair['gt'].tobytes() == before != pair['img'].tobytes()
    assert len(views) == 8


def test_clahe_on_a_grey_picture_is_opencvs():
    grey = PHOTO[..., 1] // 3
    result = LuminanceCLAHE(clip_limit=3, tiles=4)(dict(img=np.dstack([grey] * 3)))['img']
    np.testing.assert_array_equal(result, np.dstack([cv2.createCLAHE(3, (4, 4)).apply(grey)] * 3))
