"""Frozen, blank and dark pictures, after H.264 has been at them."""

import av
import cv2
import numpy as np
import pytest

SCENE = cv2.resize(np.random.default_rng(0).uniform(30, 160, (24, 32, 3)), (256, 192)).astype('f4')


def noisy(scene, number, sigma=2):
    noise = sigma * np.random.default_rng(number).standard_normal((*scene.shape[:2], 1), 'f4')
    return (scene + noise).clip(0, 255).astype(np.uint8)


@pytest.fixture
def faults(watch, tmp_path):
    """The events of a camera that shows `picture(number)`, five a second, under a running clock."""

    def run(seconds, picture, codec='libx264', **options):
        with av.open(tmp_path / 'a.mp4', 'w') as container:
            options = dict(g='10', threads='1') | (dict(preset='veryfast') if codec == 'libx264' else {}) | options
            stream = container.add_stream(codec, rate=5, options=options)
            stream.codec_context.pix_fmt = 'yuvj420p' if codec == 'mjpeg' else 'yuv420p'
            stream.codec_context.height, stream.codec_context.width = SCENE.shape[:2]
            for number in range(5 * seconds):
                frame = cv2.putText(picture(number), f'{number // 5:02}', (4, 14), 0, 0.4, (190, 190, 190))
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format='bgr24')))
            container.mux(stream.encode())
        return watch(source=str(tmp_path / 'a.mp4'), frozen_seconds=6).finished()

    return run


COARSE = dict(qmin='12', qmax='12')
ENCODINGS = [
    dict(crf='18'),
    dict(crf='28', bf='0'),
    dict(g='1'),
    dict(codec='mjpeg', **COARSE),
    dict(codec='mpeg4', **COARSE),
]


@pytest.mark.parametrize('options', ENCODINGS)
def test_a_frozen_picture_is_found_under_a_clock(faults, options):
    start, end = faults(22, lambda number: noisy(SCENE, 20 if 20 <= number < 90 else number), **options)
    assert (start[:2], end[:2]) == (('camera_frozen', 'start'), ('camera_frozen', 'end'))
    wavers = options.get('g') == '1'  # in quality, with each tick of the clock
    assert 9.5 <= start[2] <= 13 and 18 <= end[2] <= (22 if wavers else 19.5)


@pytest.mark.parametrize('options', [*ENCODINGS, dict(g='60')])
def test_a_still_scene_with_little_noise_is_live(faults, options):
    assert faults(16, lambda number: noisy(SCENE, number, 1), **options) == []


def test_a_change_of_quality_does_not_end_a_freeze(faults):
    qualities = [20, 20, 24, 20, 24, 20, 28, 32, 20]
    zones = '/'.join(f'{10 * key},{10 * key + 9},q={q}' for key, q in enumerate(qualities))
    events = faults(18, lambda number: noisy(SCENE, 0), g='1', **{'x264-params': f'zones={zones}'})
    assert [event[:2] for event in events] == [('camera_frozen', 'start')]


HELD_X265 = {'codec': 'libx265', 'preset': 'ultrafast', 'x265-params': 'log-level=none:pools=none'}
HELD_X265 |= dict.fromkeys(['b', 'maxrate', 'bufsize'], '60k')


@pytest.mark.parametrize(('is_frozen', 'events'), [(True, [('camera_frozen', 'start')]), (False, [])])
def test_x265_at_a_constant_bit_rate(faults, is_frozen, events):
    told = faults(20, lambda number: noisy(SCENE, min(number, 10) if is_frozen else number), **HELD_X265)
    assert [event[:2] for event in told] == events


def test_key_frames_that_are_far_apart_are_waited_for(faults, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.freezing.NO_KEY_FRAME_SECONDS', 2)
    told = faults(18, lambda number: noisy(SCENE, min(number, 30)), g='40', qp='20', bf='0')
    assert told == [('camera_frozen', 'start', 16)]


def test_a_scene_without_noise_in_which_something_moves_is_live(faults):
    assert faults(12, lambda n: cv2.rectangle(noisy(SCENE, 0), (3 * n, 90), (3 * n + 20, 160), (0, 0, 0), -1)) == []


@pytest.mark.parametrize(
    ('scene', 'sigma', 'events'),
    [
        (SCENE / 60, 2, ['dark']),
        (0 * SCENE + 6, 3, ['dark']),
        (0 * SCENE, 0, ['camera_blank']),
        (0 * SCENE + 110, 2, ['camera_blank']),
        (0 * SCENE + 190, 0.5, ['camera_blank']),
    ],
    ids=['unlit', 'pitch dark', 'no signal', 'covered', 'dazzled'],
)
def test_an_unlit_roadway_is_not_a_blank_camera(faults, scene, sigma, events):
    assert [
        event for event, *_ in faults(14, lambda number: noisy(scene if number > 4 else SCENE, number, sigma))
    ] == events
