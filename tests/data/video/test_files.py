import itertools
import os
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.records import BadFile
from mine_mm.data.video.files import Video
from mine_mm.data.video.frame_times import GapFinder

SCENE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)


def record(path, ticks=range(100), codec='libx264', prepare=lambda stream: None, sound_seconds=0, **options):
    """At 25 ticks a second."""
    with av.open(path, 'w', options=dict(movflags='faststart') if path.suffix == '.mp4' else {}) as container:
        stream = container.add_stream(codec, rate=25, options=dict(g='10') | options)
        stream.codec_context.height, stream.codec_context.width = SCENE.shape[:2]
        prepare(stream)
        sound = container.add_stream('aac', rate=44100) if sound_seconds else None
        for tick in ticks:
            frame = av.VideoFrame.from_ndarray(np.roll(SCENE, tick, 1), format='bgr24')
            frame.pts = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 44100 * sound_seconds), 'f4'), 'fltp', 'mono')
            silence.sample_rate, silence.pts = 44100, 0
            container.mux([*sound.encode(silence), *sound.encode()])
    return path


def spoil(path, numbers, kept=0):
    with av.open(path) as container:
        places = [(packet.pos, packet.size) for packet in container.demux(video=0)]
    data = bytearray(path.read_bytes())
    for start, size in map(places.__getitem__, numbers):
        data[start + kept : start + size] = bytes(size - kept)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize('number', [1, 15, 97, 98, 99])
def test_one_bad_packet_costs_one_frame_and_is_told(tmp_path, number):
    with pytest.warns(UserWarning, match=r'has 1 damaged frame\(s\); 99 were read'):
        times = [frame.seconds for frame in Video(spoil(record(tmp_path / 'a.mp4', bf='0'), [number])).frames()]
    assert times == [tick / 25 for tick in range(100) if tick != number]


def test_a_frame_that_is_patched_up_is_kept_and_told(tmp_path):
    with pytest.warns(UserWarning, match=r'has 1 damaged frame\(s\); 100 were read'):
        assert len(list(Video(spoil(record(tmp_path / 'a.mp4', bf='0'), [20], kept=200)).frames())) == 100


def test_a_badly_damaged_video_fails_after_the_frames_that_it_has(tmp_path):
    frames = Video(spoil(record(tmp_path / 'a.mp4', codec='mpeg4', g='1'), range(20, 60))).frames()
    assert len(list(itertools.islice(frames, 60))) == 60
    with pytest.raises(BadFile, match='has 40 damaged'):
        next(frames)


@pytest.mark.parametrize('share', [0.5, 0.88])
@pytest.mark.parametrize(
    'name', ['libx264.mkv', 'libx264.flv', 'libx264.mp4', 'libvpx.webm', 'mpeg4.avi', 'libx264.avi', 'flv.flv']
)
def test_a_cut_off_file_does_not_pass_as_whole(tmp_path, name, share):
    path = record(tmp_path / name, codec=name.split('.')[0], g='1')
    assert len(list(Video(path).frames())) == 100
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(BadFile, match=r'ends after \d\.\d of its 4\.\d seconds'):
        list(Video(path).frames())


@pytest.mark.filterwarnings('error')
@pytest.mark.parametrize('suffix', ['mkv', 'flv', 'mp4', 'ts'])
@pytest.mark.parametrize(
    'flags', [dict(sound_seconds=6), dict(ticks=range(500, 600)), dict(ticks=[*range(95), *range(150, 400, 50)])]
)
def test_longer_sound_a_late_start_and_a_slow_end_are_whole(tmp_path, suffix, flags):
    assert len(list(Video(record(tmp_path / f'a.{suffix}', **flags)).frames())) == 100


@pytest.mark.parametrize('suffix', ['mp4', 'mkv'])
@pytest.mark.parametrize(('turns', 'mirrored'), list(itertools.product(range(4), (False, True))))
def test_frames_are_turned_and_mirrored_as_the_file_says(tmp_path, suffix, turns, mirrored):
    (plain,) = Video(record(tmp_path / f'a.{suffix}', [0])).frames()
    path = record(tmp_path / f'b.{suffix}', [0], prepare=lambda it: it.set_display_rotation(90 * turns, mirrored))
    wanted = np.rot90(plain.image, turns)
    np.testing.assert_array_equal(next(Video(path).frames()).image, wanted[:, ::-1] if mirrored else wanted)


@pytest.mark.parametrize(('aspect', 'turns', 'shape'), [('2', 0, (48, 128)), ('3/4', 0, (48, 48)), ('2', 1, (128, 48))])
def test_pixels_are_made_square(tmp_path, aspect, turns, shape):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        stream.set_display_rotation(90 * turns)

    assert next(Video(record(tmp_path / 'a.mp4', [0], prepare=prepare)).frames()).image.shape[:2] == shape


def test_the_frames_times_outrank_the_stated_rate(tmp_path):
    assert Video(record(tmp_path / 'a.mkv', range(0, 250, 25))).interval == 1


def gaps(steps, usual):
    finder = GapFinder(usual)
    return [n for n, seconds in enumerate(itertools.accumulate(steps, initial=0)) if finder.is_gap_before(seconds)][1:]


def test_a_pause_is_a_gap_until_it_is_a_habit():
    assert gaps([0.1, 0.1, 3, 0.1, 3, 0.1, 4, *[1] * 20, 3], 0.1) == [3, 28]
    assert gaps([0.1, 5, 5, 5, 60, 60, -1], 0.1) == [2, 5, 6, 7]
    assert gaps([60, 120, 120, 60], 60) == [2, 3]


@settings(derandomize=True)
@given(st.lists(st.floats(0.001, 1.99)))
def test_dropped_frames_and_stutters_are_no_gap(steps):
    assert gaps(steps, 0.04) == []
