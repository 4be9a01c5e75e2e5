import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from mine_mm.models.enhancers import LocalToneNet
from mine_mm.models.enhancers.local_tonenet import _blur


def textured(level, size=(96, 160)):
    return level * (0.3 + 1.4 * torch.rand(1, 1, *size, generator=torch.Generator().manual_seed(0))).repeat(1, 3, 1, 1)


def test_the_blur_is_scipys_with_the_border_left_out():
    cells = np.random.default_rng(0).random((64, 64))
    wanted = np.divide(*(gaussian_filter(x, 2, mode='constant', truncate=8) for x in (cells, np.ones_like(cells))))
    np.testing.assert_allclose(_blur(torch.from_numpy(cells), 2), wanted, atol=1e-8)


@pytest.mark.parametrize('level', [0.04, 0.1])
def test_a_flat_dark_picture_goes_to_the_exposure_level(level):
    result = LocalToneNet(exposure_level=0.65)(torch.full((1, 3, 9, 9), level))
    assert result.mean().item() == pytest.approx(0.65, abs=0.01)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.floats(0.02, 0.07), st.floats(0.6, 0.9), st.integers(48, 96))
def test_a_black_roadway_is_lifted_and_the_lit_wall_beside_it_is_not(dark, lit, width):
    image = textured(dark)
    image[..., :width] = lit + textured(0.05)[..., :width]
    result = LocalToneNet()(image)
    assert result[..., width + 20 :].mean() > max(3 * dark, 0.15)
    wall = (..., slice(width - 10))
    assert (result - image)[wall].abs().mean() < 0.05 and result[wall].std() > 0.8 * image[wall].std()


def test_a_dark_coat_in_a_lit_room_stays_dark():
    image = textured(0.5)
    image[..., 30:60, 70:85] = 0.06
    assert LocalToneNet()(image)[..., 30:60, 70:85].mean() < 0.11


def test_a_lamp_that_comes_into_view_leaves_the_far_side_as_it_was():
    without, with_lamp = textured(0.04), textured(0.04)
    with_lamp[..., 10:40, 10:40] = 1
    before, after = (LocalToneNet()(image)[..., 80:].mean().item() for image in (without, with_lamp))
    assert after == pytest.approx(before, rel=0.2)


def test_a_light_that_rises_slowly_makes_no_jump():
    frames = torch.cat([textured(level, (16, 16)).clamp(max=1) for level in 0.01 * 1.03 ** np.arange(140)])
    assert LocalToneNet()(frames).mean((1, 2, 3)).diff().abs().max() < 0.03


def test_a_cameras_black_level_does_not_become_fog():
    image = textured(0.05)
    image[..., :30, :30] = 0
    image[:, 1] += 0.02
    assert LocalToneNet()(image)[..., 5:25, 5:25].max() < 0.15  # the gain is about 25


def test_a_picture_in_a_batch_or_under_autocast_is_metered_as_alone():
    network, images = LocalToneNet(), torch.cat([textured(0.03), textured(0.2)])
    with torch.autocast('cpu'):
        together = network.meter(network.thumbnail_of(images)).gains
    torch.testing.assert_close(together[1:], network.meter(network.thumbnail_of(images[1:])).gains)
