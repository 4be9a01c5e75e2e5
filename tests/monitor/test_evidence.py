import json
import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest

from mine_mm.data.images import read_image
from mine_mm.data.video.files import Video
from mine_mm.monitor.events import EventLog
from mine_mm.monitor.evidence import Evidence
from mine_mm.monitor.recorder import Recorder

EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]
X265 = {'x265-params': 'keyint=20:scenecut=0:log-level=none:open-gop=0', 'preset': 'ultrafast'}
CODINGS = [
    ('a.mp4', 'libx264', dict(g='20', sc_threshold='0', preset='veryfast')),  # with B-frames
    ('a.ts', 'libx264', dict(g='20', sc_threshold='0', preset='ultrafast')),
    ('a.mkv', 'libx265', X265),
    ('a.avi', 'mpeg4', dict(g='20', qmax='2')),
    ('a.mov', 'mjpeg', dict(qmax='2', strict='-1')),
]


@pytest.fixture(scope='module')
def footage(tmp_path_factory, dim_frame):
    """30 s, with a person from 20 s on. A bar's length tells each frame's number."""
    folder, noise = tmp_path_factory.mktemp('footage'), [dim_frame(number, (320, 96)) for number in range(7)]

    def write(name, codec, options, turn=0):
        if (file := folder / f'{turn}{name}').exists():
            return file
        with av.open(str(file), 'w') as container:
            stream = container.add_stream(codec, rate=10, options=options, width=320, height=96)
            if turn:
                stream.set_display_rotation(turn)
            for number in range(300):
                (frame := noise[number % 7].copy())[88:, :number] = 120
                frame[20:60, 20:60, 2] = 255 * (number >= 200)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format='bgr24')))
            container.mux(stream.encode())
        return file

    return write


def check_clip(clip, source, codec, moment):
    frames, whole = list(Video(clip).frames()), list(Video(source).frames())
    numbers = [int((frame.image[92, :, 1] > 70).sum()) for frame in frames]
    assert moment - 7 <= numbers[0] / 10 <= moment - 5 and moment + 4.9 <= numbers[-1] / 10 <= moment + 5.5
    np.testing.assert_allclose([frame.seconds for frame in frames], np.subtract(numbers, numbers[0]) / 10, atol=0.11)
    assert len(frames) >= 100
    with av.open(str(clip)) as container:
        assert container.streams.video[0].codec_context.name == ('hevc' if codec == 'libx265' else 'h264')
    if codec.startswith('libx'):  # not encoded again
        assert all(np.array_equal(frame.image, whole[n].image) for frame, n in zip(frames, numbers, strict=True))


@pytest.mark.parametrize(('name', 'codec', 'options'), CODINGS)
def test_an_alarm_in_a_file_keeps_a_clean_picture_and_a_clip(watch, footage, name, codec, options):
    run = watch(source=str(source := footage(name, codec, options)), rate=2.5, zones=dict(all=EVERYWHERE))
    assert run.finished() == [('zone', 'start', 20.4)]
    (event,) = (line for line in run.events if 'clip' in line)
    check_clip(run.file.parent / event['clip'], source, codec, 20.4)
    frame = list(Video(source).frames())[204].image.astype(int)
    clean, drawn = (np.abs(read_image(run.file.parent / event[key]) - frame).mean() for key in ('clean', 'snapshot'))
    assert clean < 2 < drawn / 2


@pytest.mark.parametrize(('name', 'codec', 'options'), CODINGS)
def test_a_cameras_clip_comes_from_the_packets_that_are_held(footage, tmp_path, name, codec, options):
    recorder = Recorder(Evidence(tmp_path, 10))
    with av.open(str(source := footage(name, codec, options))) as container:
        for packet in recorder.tap(container.streams.video[0], container.demux(video=0), True):
            packet.decode()
            if 20.3 < recorder.seconds < 20.9:
                assert recorder.order(20.4, 'snapshots/a.mp4') == recorder.order(20.8, 'b') == 'snapshots/a.mp4'
            recorder.deliver()
    recorder.evidence.clips.wait()
    check_clip(tmp_path / 'snapshots/a.mp4', source, codec, 20.4)
    assert sum(map(len, recorder._groups)) <= 175


def test_a_turned_videos_clip_is_turned(watch, footage):
    run = watch(source=str(source := footage(*CODINGS[0], turn=90)), zones=dict(all=EVERYWHERE))
    run.finished()
    (clip,) = (run.file.parent / line['clip'] for line in run.events if 'clip' in line)
    ours, theirs = next(Video(clip).frames()).image, list(Video(source).frames())[140].image
    assert ours.shape == (320, 96, 3) and np.abs(ours.astype(int) - theirs).mean() < 3


def test_a_stream_without_key_frames_does_not_fill_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.recorder.MOST_BYTES_HELD', 1000)
    recorder, packets = Recorder(Evidence(tmp_path, 1)), [av.Packet(100) for _ in range(50)]
    packets[0].is_keyframe = True
    context = SimpleNamespace(codec=av.Codec('h264', 'r'), extradata=None)
    assert max(recorder._bytes for _ in recorder.tap(SimpleNamespace(codec_context=context), packets, False)) == 1000


def test_clips_and_pictures_share_the_quota_with_those_of_an_earlier_run(tmp_path):
    names = [f'snapshots/20270101T00000{n}.000000Z_1_zone{end}' for n in range(4) for end in ('.mp4', '_clean.jpg')]
    for some in (names[:4], names[4:]):
        evidence = Evidence(tmp_path, 0.003)
        assert [evidence.save(name, bytes(1000)) for name in some] == some
    assert evidence.save(names[0], bytes(3001)) is None
    assert sorted((tmp_path / 'snapshots').iterdir()) == [tmp_path / name for name in names[-3:]]


def test_a_disk_that_hangs_holds_up_no_judging_and_loses_no_event(until, watch, film, monkeypatch):
    monkeypatch.setattr('os.fsync', lambda _: is_well.wait())
    is_well = threading.Event()

    def act(frame, t):
        frame[20:80, 20:40, 2] = 255 * (t % 5 < 1)
        return frame

    run = watch(source=film(15, act), zones=dict(all=EVERYWHERE))
    try:
        until(lambda: run.monitor.watchers[0].is_done)
        assert len(run.events) <= 1
    finally:
        is_well.set()
    assert [state for _, state, _ in run.finished()] == ['start', 'end'] * 3


def test_behind_a_disk_that_hangs_only_so_many_pictures_wait(tmp_path, monkeypatch):
    monkeypatch.setattr('os.fsync', lambda _: is_well.wait())
    monkeypatch.setattr('mine_mm.monitor.events.MOST_BYTES_WAITING', 500)
    is_well, log = threading.Event(), EventLog(tmp_path, 1)
    log.add(None, 'watch', 'start')
    for _ in range(4):
        log.add('a', 'smoke', 'start', picture=np.zeros((10, 10, 3), 'u1'))
    is_well.set()
    log.wait()
    lines = map(json.loads, (tmp_path / 'events.jsonl').read_text().splitlines())
    assert ['snapshot' in line for line in lines] == [False, True, True, False, False]
