import http.server
import json
import runpy
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import psutil
import pytest

from mine_mm.data.video.files import Video
from mine_mm.monitor.health import rate_and_lag
from mine_mm.monitor.sources import fresh_packets

rtsp = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / 'tools/speed/rtsp_server.py')))
PASSWORD = 'hunter2@#!'


@pytest.fixture(scope='module')
def footage(tmp_path_factory, dim_frame):
    folder = tmp_path_factory.mktemp('footage')
    sizes = dict(small=(160, 96), large=(320, 240))
    return {
        name: rtsp.write_footage(folder / f'{name}.h264', (dim_frame(number, size) for number in range(750)))
        for name, size in sizes.items()
    }


@pytest.fixture
def server(tmp_path, footage):
    if not rtsp.find_server():
        pytest.skip('mediamtx is not installed')
    with closing(rtsp.Server(tmp_path, PASSWORD)) as server:
        server.publish('belt', footage['small'])
        yield server


def test_a_server_that_dies_stalls_and_changes_its_size(server, watch, footage, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.watcher.SILENT_SECONDS', 4)
    run = watch(source=f'rtsp://viewer:{PASSWORD}@{server.address}/belt')
    assert run.wait_for('connected', 'notice', 10)['size'] == [160, 96]
    for stop, go_on in (
        (server.kill, server.start),
        (lambda: psutil.Process(server.process.pid).suspend(), lambda: psutil.Process(server.process.pid).resume()),
    ):
        stop()
        run.wait_for('camera_lost', 'start', 15)
        time.sleep(1)
        go_on()
        run.wait_for('camera_lost', 'end', 10)
    server.publish('belt', footage['large'])
    assert run.wait_for('size_changed', 'notice', 10)['size'] == [320, 240]
    run.monitor.watchers[0].lanes[0].looks.clear()
    time.sleep(2)
    assert rate_and_lag(run.monitor.watchers[0].lanes[0])[0] > 3 and 'hunter2' not in str(run.events)


def test_an_rtsp_alarms_clip_is_the_cameras_own_pictures(until, server, watch, footage, stand_ins, monkeypatch):
    for module in ('clips', 'recorder'):
        monkeypatch.setattr(f'mine_mm.monitor.{module}.AFTER', 0.5)
    stand_ins['colours'].detect = lambda *_: (np.array([[9.0, 9, 30, 30]]), np.ones(1), np.ones(1))
    run = watch(source=f'rtsp://viewer:{PASSWORD}@{server.address}/belt')
    until((clip := run.file.parent / run.wait_for('no_helmet', 'start', 15)['clip']).exists)
    frames, sent = list(Video(clip).frames()), {frame.image.tobytes() for frame in Video(footage['small']).frames()}
    assert len(frames) > 55 and all(frame.image.tobytes() in sent for frame in frames)
    assert frames[-1].seconds == pytest.approx(len(frames) / 25, abs=0.2)


def test_an_rtsps_camera_with_its_own_certificate(tmp_path, watch, footage, own_certificate):
    if not rtsp.find_server():
        pytest.skip('mediamtx is not installed')
    with closing(rtsp.Server(tmp_path, PASSWORD, own_certificate)) as server:
        server.publish('belt', footage['small'])
        run = watch(source=f'rtsps://viewer:{PASSWORD}@{server.tls_address}/belt')
        assert run.wait_for('connected', 'notice', 20)['size'] == [160, 96]


def test_a_still_dim_stream_is_no_fault_and_a_slow_model_builds_no_lag(server, watch, stand_ins):
    detect = stand_ins['colours'].detect
    stand_ins['colours'].detect = lambda *given: time.sleep(0.6) or detect(*given)
    run = watch(source=f'rtsp://viewer:{PASSWORD}@{server.address}/belt', frozen_seconds=3, skip_still=False)
    run.wait_for('connected', 'notice', 10)
    time.sleep(7)
    assert run.events[run.read :] == []
    assert 0.6 < run.monitor.watchers[0].lanes[0].looks[-1][1] < 1.5


@pytest.mark.parametrize('number', [signal.SIGTERM, signal.SIGINT])
def test_the_command_listens_on_no_port_shows_no_password_and_ends_cleanly(server, tmp_path, number):
    urls = [f'rtsp://viewer:{word}@{server.address}/belt' for word in (PASSWORD, 'hunter2')]
    command, file = (
        [sys.executable, '-m', 'mine_mm', 'watch', 'smoke', *urls, '--out', tmp_path],
        tmp_path / 'events.jsonl',
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        deadline = time.monotonic() + 90
        while not (file.exists() and all(word in file.read_text() for word in ('connected', '401'))):
            if process.poll() is not None or time.monotonic() > deadline:
                break
            time.sleep(0.1)
        listening = [each for each in psutil.Process(process.pid).net_connections() if not each.raddr]
        process.send_signal(number)
        said = process.communicate(timeout=20)[0]
    assert (process.returncode, listening) == (0, []) and '401' in said and 'Traceback' not in said
    assert 'hunter2' not in said + file.read_text()
    assert json.loads(file.read_text().splitlines()[-1])['event'] == 'watch'


def test_an_http_camera_that_sends_jpegs(watch, dim_frame):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header('Content-Type', 'multipart/x-mixed-replace; boundary=frame')
            self.end_headers()
            with suppress(OSError):
                for number in range(100):
                    (picture := dim_frame(number))[20:40, 20:40, 1] = 255
                    jpeg = cv2.imencode('.jpg', picture)[1].tobytes()
                    self.wfile.write(
                        b'--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n' % (len(jpeg), jpeg)
                    )
                    time.sleep(0.1)

    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler) as camera:
        threading.Thread(target=camera.serve_forever, args=[0.01], daemon=True).start()
        assert watch(source=f'http://127.0.0.1:{camera.server_port}/video').wait_for('no_helmet', 'start', 10)[
            'snapshot'
        ]
        camera.shutdown()


def test_a_decoder_that_is_too_slow_skips_to_key_frames_and_stays_current():
    now, ages, numbers = 0, [], []

    def packets():
        nonlocal now
        for number in range(1000):
            now = max(now, 100 + number / 25)
            yield SimpleNamespace(dts=number, time_base=Fraction(1, 25), is_keyframe=number % 25 == 0)

    def clock():
        return now

    for packet, arrived in fresh_packets(packets(), clock):
        assert arrived == pytest.approx(100 + packet.dts / 25)
        assert packet.is_keyframe or packet.dts == numbers[-1] + 1
        ages.append(now - arrived)
        numbers.append(packet.dts)
        now += 0.1
    assert max(ages) <= 0.7 and len(ages) > 200
