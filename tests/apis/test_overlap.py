"""A long run predicts in other threads, and gives what one picture at a time would."""

import threading

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.apis import Inferencer, inferencer
from mine_mm.data.images import read_image, write_image
from mine_mm.data.records import BadFile
from mine_mm.data.threads import in_parallel
from mine_mm.data.video.files import Video, writing_video
from mine_mm.deploy.checking import checked_pictures


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(inferencer, 'cores', lambda: 3)


@pytest.mark.parametrize('device', ['cpu', 'openvino'])
def test_a_folder_gives_each_pictures_own_result_in_order_and_then_its_failure(device, tmp_path, monkeypatch):
    monkeypatch.setattr(inferencer, 'MANY_FILES', 8)
    for number in range(8):
        write_image(tmp_path / f'{number}.png', checked_pictures(None)[0][: 395 - number % 2 * 150, number:])
    (tmp_path / '9.png').write_text('no picture')
    model, results = Inferencer('workers', image_size=128, score_thr=0.01, device=device), []
    with pytest.raises(BadFile, match=r'9\.png'):
        results.extend(model.stream(tmp_path))
    assert [result.source.stem for result in results] == list('01234567') and all(results)
    for result in results:
        (alone,) = model(read_image(result.source))
        np.testing.assert_allclose(result.boxes[:3], alone.boxes[:3], atol=1e-3)


def test_a_videos_frames_are_predicted_side_by_side_and_a_cameras_arrays_one_by_one(photo, tmp_path):
    with writing_video(tmp_path / 'a.mp4', 0.1) as add:
        for number in range(6):
            add(photo, number / 10)
    model, meeting = Inferencer('workers', image_size=64), threading.Barrier(3, timeout=20)
    camera = iter([photo] * 3)
    next(model.stream(camera))
    assert len(list(camera)) == 2
    network = model.model.network
    model.model.network = lambda batch: (meeting.wait(), network(batch))[1]
    assert [result.frame for result in model(tmp_path / 'a.mp4')] == list(range(6))


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 12), st.integers(1, 4))
def test_the_values_before_a_failing_source_are_not_lost(count, threads):
    def source():
        yield from range(count)
        raise KeyError

    values = []
    with pytest.raises(KeyError):
        values.extend(in_parallel(str, source(), threads))
    assert values == list(map(str, range(count)))


@pytest.mark.parametrize('quick', [False, True])
def test_a_written_video_keeps_its_colours(quick, tmp_path):
    colours = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [10, 10, 10]]], np.uint8)
    with writing_video(tmp_path / 'a.mp4', 0.1, quick=quick) as add:
        add(cv2.resize(colours, (63, 63), interpolation=cv2.INTER_NEAREST), 0)
    (frame,) = Video(tmp_path / 'a.mp4').frames()
    np.testing.assert_allclose(frame.image[16::32, 16::32], colours.astype(int), atol=4)
