import numpy as np
import pytest

from mine_mm.apis.inputs import expand, pictures_of
from mine_mm.data.images import write_image
from mine_mm.errors import UserError
from mine_mm.imaging.fusion import Fusion

FUSION = Fusion('frame_difference', seconds=0.6)


def frames_at(ticks):
    """A level brighter each tenth of a second, so that a difference is the time between two frames."""
    return [np.arange(96, dtype=np.uint8).reshape(4, 8, 3) + np.uint8(tick) for tick in ticks]


def steps(inputs, fps=None, fusion=FUSION):
    problems = []
    pictures = pictures_of(expand(inputs, problems.append), fusion, problems.append, fps)
    return [int(picture.seen.max()) for picture in pictures], list(map(str, problems))


@pytest.mark.parametrize(
    ('ticks', 'allowed'),
    [
        ([tick for tick in range(60) if tick % 5 != 4], {5, 6, 7}),
        ([*range(20), *range(20, 90, 2)], {6}),
        ([*range(0, 100, 10), *range(100, 150, 20)], {10, 20}),
    ],
    ids=['dropped', 'halved', 'slow'],
)
def test_a_video_its_cut_frames_and_numbered_stills_are_fused_by_time(mine_mm, write_video, tmp_path, ticks, allowed):
    video = write_video(tmp_path / 'a.mkv', frames_at(ticks), ticks)
    assert mine_mm('frames', video, '--out', tmp_path / 'cut') == 0
    for tick, frame in zip(ticks, frames_at(ticks), strict=True):
        write_image(tmp_path / f'stills/{tick}.png', frame)
    found, problems = steps([video])
    assert len(found) == len(ticks) and set(found[6:]) <= allowed and not problems
    assert steps([tmp_path / 'cut']) == (found, [])
    assert steps([tmp_path / 'stills'], fps=10 / np.median(np.diff(ticks))) == (found, [])


def test_frames_without_times_need_their_rate(mine_mm, tmp_path, capsys):
    for tick, frame in enumerate(frames := frames_at(range(9))):
        write_image(tmp_path / f'stills/{tick}.png', frame)
    found, (problem,) = steps([tmp_path / 'stills'])
    assert not found and '--fps' in problem
    with pytest.raises(UserError, match='fps=25'):
        steps(frames)
    assert steps(frames, fps=10) == ([0, 1, 2, 3, 4, 5, 6, 6, 6], [])
    assert steps(frames, fusion=Fusion('frame_difference')) == ([0, *[1] * 8], [])
    words = ['fuse', tmp_path / 'stills', '--method', 'frame_difference', '--out', tmp_path / 'fused', '--seconds']
    assert mine_mm(*words, 0.6) == 1 and '--fps' in capsys.readouterr().err
    assert mine_mm(*words, 0.6, '--fps', 10) == 0 and steps([tmp_path / 'fused']) == steps(frames, fps=10)


def test_frames_that_were_fused_too_close_together_are_refused(mine_mm, write_video, tmp_path):
    video = write_video(tmp_path / 'a.mkv', frames_at(range(9)))
    assert mine_mm('fuse', video, '--method', 'frame_difference', '--out', tmp_path / 'fused') == 0
    found, (problem,) = steps([tmp_path / 'fused'])
    assert not found and 'Name the raw frames' in problem


def test_a_frame_with_no_neighbour_is_told(write_video, tmp_path):
    found, (problem,) = steps([write_video(tmp_path / 'a.mkv', frames_at([0, 1, 2, 3]), [0, 1, 2, 900])])
    assert found == [0, 1, 2, 0] and 'no frame near frame 3' in problem


def test_a_cameras_buffer_may_be_reused():
    def camera(buffer):
        for tick in range(4):
            buffer[:] = tick
            yield buffer

    assert steps(camera(frames_at([0])[0]), fps=1)[0] == [0, 1, 1, 1]
