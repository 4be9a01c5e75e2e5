import csv
import json
import tracemalloc

import av
import numpy as np
import pytest

from mine_mm.data.images import read_image, write_image
from mine_mm.imaging.fusion import Fusion


def moving_square(count):
    scene = np.random.default_rng(0).integers(20, 60, (48, 64, 3), np.uint8)
    for number in range(count):
        frame = scene.copy()
        frame[10:20, 2 * number % 50 :][:, :10] += 40
        yield frame


def pictures(folder):
    return [read_image(file) for file in sorted(folder.glob('*.png'))]


def times(folder):
    with (folder / 'frames.csv').open(encoding='utf-8') as file:
        return {row['file']: float(row['seconds']) for row in csv.DictReader(file)}


@pytest.fixture
def video(tmp_path, write_video):
    return write_video(tmp_path / '巷道, [1].mkv', moving_square(12))


def test_frames_are_cut_losslessly_with_their_times(mine_mm, video, tmp_path):
    assert mine_mm('frames', video, '--out', tmp_path / 'cut', '--every', 0.3) == 0
    np.testing.assert_array_equal(pictures(tmp_path / 'cut'), list(moving_square(12))[::3])
    assert times(tmp_path / 'cut') == {f'巷道, [1]_{n:07d}.png': pytest.approx(0.3 * n) for n in range(4)}


@pytest.mark.parametrize(
    ('flags', 'fusion'),
    [
        ([], Fusion()),
        (['--method', 'relative_motion', '--seconds', 0.2], Fusion('relative_motion', spacing=2)),
        (['--num-frames', 7, '--signed', '--noise-floor', 2], Fusion(num_frames=7, signed=True, noise_floor=2)),
    ],
)
def test_a_video_and_its_frames_fuse_alike_and_stop_at_a_gap(mine_mm, write_video, tmp_path, flags, fusion):
    frames = list(moving_square(14))
    video = write_video(tmp_path / 'a.mkv', frames, [*range(9), *range(30, 35)])
    assert mine_mm('frames', video, '--out', tmp_path / 'cut') == 0
    for source, out in ((video, tmp_path / 'one'), (tmp_path / 'cut', tmp_path / 'two')):
        assert mine_mm('fuse', source, '--out', out, *flags) == 0
        np.testing.assert_array_equal(pictures(out), [*fusion.stream(frames[:9]), *fusion.stream(frames[9:])])
        assert list(times(out).values()) == list(times(tmp_path / 'cut').values())
        settings = json.loads((out / 'fusion.json').read_text(encoding='utf-8'))
        assert settings == fusion.to_setting() | dict(seconds=pytest.approx(0.1 * fusion.spacing))


def test_fused_frames_sort_in_frame_order_and_only_the_moving_regions_entropy_changes(mine_mm, tmp_path, capsys):
    for number, frame in enumerate(moving_square(12)):
        write_image(tmp_path / f'in/{number}.bmp', frame)
    assert mine_mm('fuse', tmp_path / 'in', '--out', tmp_path / 'out') == 0
    np.testing.assert_array_equal(pictures(tmp_path / 'out'), list(Fusion().stream(moving_square(12))))
    moving, still = ([float(line.split()[i]) for i in (-5, -2)] for line in capsys.readouterr().out.splitlines()[1:])
    assert abs(moving[1] - moving[0]) > 0.5 and still[1] == still[0] == pytest.approx(4.9, abs=0.15)


@pytest.mark.parametrize('command', ['frames', 'fuse'])
def test_memory_does_not_grow_with_the_video(mine_mm, write_video, tmp_path, command):
    peaks = []
    for run, count in enumerate((5, 20, 200)):
        video = write_video(tmp_path / f'{run}.mkv', moving_square(count))
        tracemalloc.start()
        assert mine_mm(command, video, '--out', tmp_path / f'out{run}') == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 60 * 48 * 64 * 3  # holding the frames would take 180 more


def test_a_video_that_is_cut_short_is_named_and_its_start_is_kept(mine_mm, tmp_path, capsys):
    with av.open(str(video := tmp_path / 'a.mp4'), 'w', options=dict(movflags='faststart')) as container:
        stream = container.add_stream('mjpeg', rate=10, width=64, height=48, pix_fmt='yuvj420p')
        for frame in moving_square(60):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format='bgr24')))
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert mine_mm('frames', video, '--out', tmp_path / 'cut') == 1
    assert 'Copy it again' in capsys.readouterr().err and 20 < len(times(tmp_path / 'cut')) < 35


def test_mistakes_end_in_a_message(mine_mm, video, tmp_path, capsys):
    (tmp_path / 'text.mp4').write_text('not a video', encoding='utf-8')
    assert mine_mm('fuse', video, '--out', tmp_path / 'fused') == 0
    before = pictures(tmp_path / 'fused')
    for words, cause in [
        (['frames', video, '--out', tmp_path / 'fused'], 'is not empty'),
        (['frames', tmp_path / 'text.mp4', '--out', tmp_path / 'a'], 'cannot be read as a video'),
        (['frames', tmp_path / 'gone.mp4', '--out', tmp_path / 'a'], 'no such file'),
        (['fuse', tmp_path / 'fused', '--out', tmp_path / 'a'], 'fused already'),
        (['fuse', tmp_path, '--out', tmp_path / 'a'], 'never written to'),
        (['fuse', video, '--out', tmp_path / 'a', '--method', 'entropy'], 'Make it one of'),
    ]:
        assert mine_mm(*words) == 1
        assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob('a/[!.]*'))
    np.testing.assert_array_equal(pictures(tmp_path / 'fused'), before)
