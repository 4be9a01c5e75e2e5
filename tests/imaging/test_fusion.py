import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import shannon_entropy

from mine_mm.errors import UserError
from mine_mm.imaging import fusion as module
from mine_mm.imaging.entropy import entropy, histogram
from mine_mm.imaging.fusion import METHODS, Fusion


def random_frames(seed, count, shape=(9, 11), spread=12):
    """Near one another, or every sum would saturate."""
    rng = np.random.default_rng(seed)
    scene = rng.integers(0, 256, (*shape, 3))
    return [
        (scene + rng.integers(-spread, spread + 1, scene.shape)).clip(0, 255).astype(np.uint8) for _ in range(count)
    ]


def naive(frames, position, fusion):
    """Equations 2 to 6 in whole numbers, and the two methods that the paper compares with."""
    reach = fusion.num_frames // 2
    padded = [frames[0]] * reach * fusion.spacing + frames + [frames[-1]] * reach * fusion.spacing
    window = [frame.astype(int) for frame in padded[position :: fusion.spacing][: fusion.num_frames]]
    signals = window
    if fusion.noise_floor:
        signals = [ndimage.uniform_filter(frame.astype(float), (3, 3, 1), mode='mirror').round() for frame in window]

    def difference(later, earlier):
        change = later - earlier if fusion.signed else abs(later - earlier)
        return np.where(abs(change) > fusion.noise_floor, change, 0)

    if fusion.method == 'frame_difference':
        return difference(signals[reach], signals[reach - 1])
    if fusion.method == 'background_subtraction':
        return difference(signals[reach], np.median(signals, axis=0))
    total = window[reach]
    for apart in range(1, fusion.num_frames) if fusion.method == 'sum' else ():
        total = total + sum(difference(signals[k + apart], signals[k]) for k in range(fusion.num_frames - apart))
    return total.clip(0, 255)


fusions = st.builds(
    lambda method, signed, **rest: Fusion(method, signed=signed and method == 'sum', **rest),
    st.sampled_from(METHODS),
    st.booleans(),
    num_frames=st.sampled_from([5, 7]),
    spacing=st.integers(1, 3),
    noise_floor=st.sampled_from([0, 2.5, 5]),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(fusions, st.integers(0, 99), st.integers(1, 12), st.sampled_from([3, 12, 200]), st.booleans())
def test_streams_windows_and_the_equations_agree(fusion, seed, length, spread, in_strips):
    frames = random_frames(seed, length, spread=spread)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, 'STRIP_BYTES', 150 if in_strips else module.STRIP_BYTES)
        streamed = list(fusion.stream(iter(frames)))
    assert len(streamed) == length
    for position, picture in enumerate(streamed):
        window = [frames[i] for i in fusion.window_of(position, range(length), fusion.spacing)]
        assert picture.dtype == np.uint8
        np.testing.assert_array_equal(picture, fusion.fuse(window))
        if 'motion' not in fusion.method:
            np.testing.assert_array_equal(picture, naive(frames, position, fusion))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(fusions, st.lists(st.sampled_from([1, 1, 2, 3, 7, 20]), min_size=1, max_size=30), st.sampled_from([1.2, 5.1]))
def test_uneven_frames_are_fused_by_time(fusion, steps, step):
    times, frames = list(itertools.accumulate(steps)), random_frames(0, len(steps))
    streamed = [window.fused() for window in fusion.windows(zip(frames, times, strict=True), step)]

    def nearest(start, others, offset):
        return min(others, key=lambda i: abs(times[i] - times[start] - offset), default=start)

    for position, picture in zip(range(len(frames)), streamed, strict=True):
        window = [position]
        for _ in range(fusion.num_frames // 2):
            first, last = window[0], window[-1]
            window = [nearest(first, range(first), -step), *window, nearest(last, range(last + 1, len(times)), step)]
        np.testing.assert_array_equal(picture, fusion.fuse([frames[i] for i in window]))


def test_signed_differences_collapse_to_four_terms():
    a = [frame.astype(int) for frame in random_frames(0, 5)]
    expected = (a[2] + 4 * a[4] + 2 * a[3] - 2 * a[1] - 4 * a[0]).clip(0, 255)
    np.testing.assert_array_equal(Fusion(signed=True).fuse(random_frames(0, 5)), expected)


@pytest.mark.parametrize('count', [5, 7])
@pytest.mark.parametrize('method', ['motion', 'relative_motion'])
def test_motion_channels_equal_their_description(method, count, monkeypatch):
    monkeypatch.setattr('mine_mm.imaging.motion.STRIP_PIXELS', 140 * 43)
    frames = random_frames(1, count, (130, 140), spread=30)
    greys = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY).astype(float) for frame in frames]
    blurred = [ndimage.gaussian_filter(each, 1, mode='mirror') for each in greys]
    middle = count // 2
    steady = [each - ndimage.uniform_filter(each - blurred[middle], 121, mode='mirror') for each in blurred]
    growth = steady[middle] - steady[0]
    activity = np.mean([abs(a - b) for a, b in itertools.combinations(steady, 2)], axis=0)
    channels = [128 + 6 * growth, 15 * activity]
    if method == 'relative_motion':
        smooth = ndimage.gaussian_filter(greys[middle], 1.5, mode='mirror')
        slope = np.hypot(*(ndimage.sobel(smooth, axis, mode='mirror') / 8 for axis in (0, 1)))
        still = (np.median(activity[::4, ::4]) + 0.3) * (1 + slope / 4)
        channels = [128 + 50 * np.arcsinh(growth / still / 4), 75 * np.arcsinh(activity / still / 2)]
    expected = np.stack([greys[middle], *channels], axis=2).clip(0, 255)
    np.testing.assert_allclose(Fusion(method, count).fuse(frames), expected, atol=0.52)


@pytest.mark.parametrize('method', ['motion', 'relative_motion'])
def test_motion_channels_do_not_see_a_change_of_exposure(method):
    scene = random_frames(2, 1, (40, 50))[0] // 2
    fused = Fusion(method).fuse([scene + step for step in (0, 9, 30, 12, 40)])
    assert (fused[..., 1] == 128).all() and not fused[..., 2].any()


def test_the_noise_floor_keeps_a_dark_background_and_a_faint_plume():
    rng = np.random.default_rng(0)
    clean = np.full((5, 120, 200, 3), 30.0)
    for time, frame in enumerate(clean):
        frame[40:80, 40 + 12 * time : 70 + 12 * time] += 20
    frames = list((clean + rng.normal(0, 5, clean.shape)).round().clip(0, 255).astype(np.uint8))
    plain, floored = (Fusion(noise_floor=floor).fuse(frames) - frames[2].astype(float) for floor in (0, 5))
    background, plume = np.s_[:30], np.s_[40:80, 64:94]
    assert plain[background].mean() == pytest.approx(11.3 * 5, rel=0.03)
    assert floored[background].mean() < 3
    assert floored[plume].mean() > 0.5 * plain[plume].mean()


def test_a_stream_reads_only_half_a_window_ahead():
    taken = itertools.count()
    endless = (np.zeros((4, 4, 3), np.uint8) for _ in taken)
    assert len(list(itertools.islice(Fusion(spacing=2).stream(endless), 10))) == 10
    assert next(taken) == 14


def test_seconds_outrank_the_spacing_where_times_are_known():
    fusion = Fusion(spacing=3, seconds=0.2)
    assert [fusion.spacing_at(interval) for interval in (None, 0.04, 0.2, 60)] == [3, 5, 1, 1]
    with pytest.raises(UserError, match='--every 60'):
        Fusion(seconds=60).spacing_at(0.04)


@pytest.mark.parametrize(
    'setting',
    [
        dict(num_frames=4),
        dict(method='sums'),
        dict(spacing=0),
        dict(method='motion', signed=True),
        dict(noise_floor='5'),
        dict(m=5),
    ],
)
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(UserError, match=list(setting)[-1]):
        Fusion.from_setting(setting)


def test_mixed_sizes_are_named():
    with pytest.raises(UserError, match='11x9 and 6x5'):
        Fusion().fuse(random_frames(0, 4) + random_frames(0, 1, (5, 6)))


def test_entropy_equals_scikit_images():
    image = random_frames(3, 1, (30, 40))[0]
    mask = image[..., 0] > 99
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    assert entropy(histogram(image)) == pytest.approx(shannon_entropy(grey))
    assert entropy(histogram(image, mask)) == pytest.approx(shannon_entropy(grey[mask]))


@pytest.mark.parametrize('method', ['sum', 'relative_motion'])
def test_frames_over_max_side_are_fused_at_that_size(method):
    frames = list(np.random.default_rng(0).integers(0, 60, (5, 24, 32, 3), np.uint8))
    large = [frame.repeat(3, 0).repeat(3, 1) for frame in frames]
    wanted = cv2.resize(Fusion(method).fuse(frames), (96, 72))
    np.testing.assert_array_equal(Fusion(method, max_side=32).fuse(large), wanted)
