import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.imaging.plumes import plume
from mine_mm.monitor.lighting import Lighting

WHOLE = np.array([0, 0, 1, 1])


def film(seed, change, count=12, strength=None, spread=600):
    """A textured scene, which `change` alters where a soft patch drifts over it, or has a `strength` in place."""
    rng = np.random.default_rng(seed)
    scene, (rows, columns) = cv2.resize(rng.uniform(30, 90, (24, 40)), (160, 96)), np.ogrid[:96, :160]
    for number in range(count):
        place, peak = (80, strength(number)) if strength else (80 + 60 * np.sin(number / 2), 1)
        patch = peak * np.exp(-((columns - place) ** 2 + (rows - 48) ** 2) / spread)
        yield cv2.merge([(change(scene, patch) + rng.normal(0, 1, scene.shape)).clip(0, 255).astype(np.uint8)] * 3)


def is_light(frames):
    lighting = Lighting(5)
    for frame in frames:
        lighting.push(frame)
    return lighting.explains(WHOLE)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 99), st.floats(0.5, 1.5), st.floats(0, 40))
def test_a_beam_is_light(seed, gain, glare):
    assert is_light(film(seed, lambda scene, beam: scene * (1 + gain * beam) + glare * beam))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 99), st.integers(0, 255), st.floats(0.02, 1))
def test_smoke_of_any_shade_and_thickness_is_not_even_without_wisps(seed, shade, thickness):
    assert not is_light(film(seed, lambda scene, plume: scene + (shade - scene) * thickness * plume))


def test_no_change_is_not_explained():
    assert not is_light([np.zeros((8, 8, 3), np.uint8)] * 5)


@pytest.mark.parametrize('wall', [15, 60, 140])
def test_a_beam_on_a_bare_wall_is_light(wall):
    assert is_light(film(0, lambda _, beam: wall + 100 * beam, spread=2000))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 9999), st.sampled_from([10, 120, 230]), st.booleans())
def test_a_plume_on_a_bare_wall_is_not(seed, shade, is_lit):
    plumes = (cv2.resize(opacity, (160, 96)) for opacity, _ in plume(np.random.default_rng(seed), 12))
    assert not is_light(film(0, lambda _, beam: (60 + (shade - 60) * next(plumes)) * (1 + 0.1 * is_lit * beam)))


@pytest.mark.parametrize('count', range(10, 18))
def test_a_lamp_that_pulses_in_place_is_light_in_every_phase(count):
    assert is_light(film(0, lambda scene, beam: scene * (1 + 1.5 * beam), count, lambda n: (1 + np.sin(0.7 * n)) / 2))


@pytest.mark.parametrize(('shade', 'strength'), [(0, lambda n: n / 12), (220, lambda n: (1 + np.sin(0.7 * n)) / 2)])
def test_smoke_that_thickens_or_puffs_in_place_is_not(shade, strength):
    assert not is_light(film(0, lambda scene, it: scene + (shade - scene) * it, 12, strength))


@pytest.mark.parametrize(
    ('change', 'event'),
    [
        (lambda scene, it: scene * (1 + 1.5 * it), 'rule_unjudged'),
        (lambda scene, it: scene + (220 - scene) * it, 'smoke'),
    ],
)
def test_a_lamp_raises_no_smoke_and_one_that_never_stops_is_told(watch, write_video, tmp_path, change, event):
    source = write_video(tmp_path / 'a.mkv', film(0, change, 80), list(range(0, 240, 3)))
    assert [told[:2] for told in watch(source=str(source), models='motion').finished()] == [(event, 'start')]
