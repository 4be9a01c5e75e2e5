import numpy as np
import pytest

from mine_mm.datasets.transforms import LowLightSynthesis, RandomHSVGain
from mine_mm.imaging.low_light import darken_by_exposure, lamp_light

RAMP = np.tile(np.arange(256, dtype=np.uint8)[None, :, None], (32, 1, 3))


def darken(transform, image=RAMP, **extra):
    return transform(dict(img=image.copy(), **extra))['img']


def test_gamma_model_without_noise_is_a_power():
    out = darken(LowLightSynthesis(gamma=(3, 3), max_noise=0))
    np.testing.assert_array_equal(out, ((RAMP / 255) ** 3 * 255).round())


def test_gamma_model_draws_the_papers_ranges():
    np.random.seed(0)
    outs = [darken(LowLightSynthesis(), np.full((48, 48, 3), 215, np.uint8)) for _ in range(300)]
    gammas = np.log([out.mean() / 255 for out in outs]) / np.log(215 / 255)
    shares = np.array([out.var() / 25**2 for out in outs])
    np.testing.assert_allclose(np.quantile(gammas, [0, 0.5, 1]), [2, 3.5, 5], atol=0.2)
    np.testing.assert_allclose(np.quantile(shares, [0, 0.5, 1]), [0, 0.5, 1], atol=0.08)


def test_sensor_has_the_mean_and_variance_of_shot_and_read_noise():
    white = np.full((200, 200, 3), 255, np.uint8)
    out = darken_by_exposure(white, np.random.default_rng(0), exposure=0.1, full_well=1000, read_noise=5)
    electrons = (out / 255) ** 2.2 * 1000
    assert (electrons.mean(), electrons.var()) == pytest.approx((100, 100 + 25), rel=0.02)


def test_lamp_light_falls_with_the_cube_of_the_cosine():
    light = lamp_light((100, 200), (0.25, 0.5), reach=0.5, ambient=0)[..., 0]
    assert (light[50, 50], light[50, 150]) == pytest.approx((1, np.cos(np.pi / 4) ** 3))


def test_physical_model_darkens_white_too():
    np.random.seed(0)
    assert max(np.quantile(darken(LowLightSynthesis('physical')), 0.99) for _ in range(20)) < 0.33 * 255


@pytest.mark.parametrize('model', ['gamma', 'physical'])
def test_random_in_training_and_fixed_for_each_image_in_testing(model):
    transform = LowLightSynthesis(model)
    assert not np.array_equal(darken(transform), darken(transform))
    np.testing.assert_array_equal(darken(transform, test_mode=True), darken(LowLightSynthesis(model, fixed=True)))
    assert not np.array_equal(
        darken(transform, test_mode=True), darken(transform, RAMP[:, ::-1], test_mode=True)[:, ::-1]
    )


def test_hsv_gain_scales_a_dark_picture_and_leaves_black_alone():
    np.random.seed(0)
    image = np.array([[[0, 0, 0], [20, 20, 20]]], np.uint8)
    outs = np.stack([darken(RandomHSVGain(), image)[0] for _ in range(200)])
    assert (outs[:, 0].max(), outs[:, 1].min(), outs[:, 1].max()) == (0, 12, 28)
