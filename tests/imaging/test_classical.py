import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.images import read_image
from mine_mm.datasets.transforms import Corruption
from mine_mm.imaging.classical import CLASSICAL, dark_channel_prior, illumination
from mine_mm.imaging.corruptions import CORRUPTIONS


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([(0, 1), (255, 256), (0, 20), (0, 256)]))
def test_every_method_keeps_any_pictures_form(height, width, levels):
    picture = np.random.default_rng(height).integers(*levels, (height, width, 3), np.uint8)
    for method in CLASSICAL.values():
        with np.errstate(invalid='raise', divide='raise'):
            result = method(picture)
        assert (result.shape, result.dtype) == (picture.shape, np.uint8)


def test_the_illumination_drops_texture_and_keeps_an_edge():
    light = np.where(np.arange(60) < 30, 0.1, 0.6) * np.ones((40, 1))
    texture = np.random.default_rng(0).uniform(0.9, 1.1, (40, 60))
    found = illumination(np.dstack([light * texture] * 3).astype(np.float32))[..., 0]
    assert found[:, 30:].std() < (light * texture)[:, 30:].std() / 4 and (found[:, 30] - found[:, 29] > 0.35).all()


def test_the_dark_channel_prior_undoes_even_haze():
    scene = np.random.default_rng(0).uniform(0, 0.6, (120, 120, 3)).astype(np.float32)
    scene[::5, ::5], scene[:20] = 0, 0.9  # shadows, and a sky of the air's own colour
    assert abs(dark_channel_prior(0.5 * scene + 0.5 * 0.9) - scene)[80:].mean() < 0.04


@pytest.mark.parametrize(('name', 'published'), [('lime', 16.75), ('dong', 16.72), ('bimef', 13.86)])
def test_within_a_decibel_of_the_published_figure(shared_data, name, published):
    files = sorted((shared_data / 'lol/eval15/low').iterdir())
    scores = [cv2.PSNR(CLASSICAL[name](read_image(f)), read_image(f.parents[1] / 'high' / f.name)) for f in files]
    assert np.mean(scores) == pytest.approx(published, abs=1)


@pytest.mark.parametrize('kind', CORRUPTIONS)
def test_each_level_of_a_corruption_is_worse_and_fixed(photo, kind):
    picture = cv2.resize(photo, (512, 400))
    copies = [Corruption(kind, level, fixed=True)(dict(img=picture))['img'] for level in (1, 2, 3, 4, 5, 5)]
    scores = [cv2.PSNR(copy, picture) for copy in copies]
    assert (np.diff(scores[:5]) < 0).all() and (copies[4] == copies[5]).all()
