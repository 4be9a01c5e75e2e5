import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.monitor.lighting import Lighting

WHOLE = np.array([0, 0, 1, 1])


def film(seed, change, count=12):
    """A textured scene, which `change` alters where a soft patch drifts over it."""
    rng = np.random.default_rng(seed)
    scene, (rows, columns) = cv2.resize(rng.uniform(30, 90, (24, 40)), (160, 96)), np.ogrid[:96, :160]
    for number in range(count):
        patch = np.exp(-((columns - 80 - 60 * np.sin(number / 2)) ** 2 + (rows - 48) ** 2) / 600)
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


def test_no_change_and_a_bare_wall_are_not_explained():
    assert not is_light([np.zeros((8, 8, 3), np.uint8)] * 5)
    assert not is_light(film(0, lambda _, patch: 60 + 100 * patch))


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
