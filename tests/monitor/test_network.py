"""Cameras that are slow, bursty, locked or encrypted, each on a server of the test's own."""

import http.server
import itertools
import ssl
import threading
import time
from contextlib import ExitStack, suppress

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mine_mm.data.video.files import Video
from mine_mm.monitor import logins
from mine_mm.monitor.clock import StreamClock
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.settings import make_site
from mine_mm.monitor.standing import StandingAlarms


@pytest.fixture
def serve(request):
    """Gives the URL of a server that answers each GET with `answer(handler)`."""
    with ExitStack() as stack:

        def start(answer, tls=False):
            class Handler(http.server.BaseHTTPRequestHandler):
                def do_GET(self):
                    with suppress(OSError):
                        answer(self)

                def reply(self, status, body=b'', **headers):
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name.replace('_', '-'), value)
                    self.end_headers()
                    self.wfile.write(body)

            server = stack.enter_context(http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler))
            if tls:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(*request.getfixturevalue('own_certificate')[::-1])
                server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return f'{"https" if tls else "http"}://127.0.0.1:{server.server_port}'

        yield start


def jpegs(pictures, pause):
    def answer(handler):
        handler.reply(200, Content_Type='multipart/x-mixed-replace; boundary=frame')
        for picture in pictures():
            jpeg = cv2.imencode('.jpg', picture)[1].tobytes()
            head = b'--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n' % len(jpeg)
            handler.wfile.write(head + jpeg + b'\r\n')
            time.sleep(pause)

    return answer


def write_h264(file, pictures, options=None):
    with av.open(str(file), 'w', options=options) as container:
        stream = container.add_stream('libx264', rate=10, options=dict(bf='0'))
        stream.codec_context.height, stream.codec_context.width = 96, 160
        for picture in itertools.islice(pictures(), 60):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format='bgr24')))
        container.mux(stream.encode())


@pytest.fixture
def smoky(dim_frame):
    def pictures():
        for number in range(300):
            (frame := dim_frame(number))[30:60, 10:50] += np.uint8(100 * (number % 2))
            yield frame

    return pictures


def check_clip(run, event):
    """The end of the command writes what there is of it."""
    run.monitor.stop.set()
    run.thread.join()
    frames = list(Video(run.file.parent / event['clip']).frames())
    assert event['snapshot'] and frames[-1].seconds > 2.5 and frames[-1].image.shape == (96, 160, 3)


def test_a_slow_https_camera_with_its_own_certificate(watch, serve, smoky):
    run = watch(source=serve(jpegs(smoky, 0.7), tls=True), models='motion')
    check_clip(run, run.wait_for('smoke', 'start', 30))


@pytest.mark.parametrize('tls', [False, True])
def test_every_window_of_an_hls_segment_is_judged(watch, serve, smoky, stand_ins, tmp_path, tls):
    write_h264(tmp_path / '0.ts', smoky)
    playlist = b'#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:6,\n0.ts\n'
    files = {'/live.m3u8': playlist, '/0.ts': (tmp_path / '0.ts').read_bytes()}
    url = serve(lambda it: it.reply(200, files[it.path], Content_Length=len(files[it.path])), tls)
    run = watch(source=f'{url}/live.m3u8', models='motion', skip_still=False)
    run.wait_for('smoke', 'start', 20)
    assert len(stand_ins['motion'].seen) > 5 and 'camera_lost' not in str(run.events)
    files['/live.m3u8'] += b'#EXT-X-ENDLIST\n'


@pytest.mark.parametrize(
    ('path', 'options'),
    [
        ('live/master.m3u8', {}),
        ('live/video?format=hls', {}),
        ('moved.m3u8', {}),
        ('live/a.m3u8', dict(hls_segment_type='fmp4')),
    ],
)
def test_hls_of_any_shape_behind_a_login_and_an_own_certificate(watch, serve, smoky, tmp_path, path, options):
    write_h264(tmp_path / 'a.m3u8', smoky, options)
    (tmp_path / 'master.m3u8').write_text('#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1000\na.m3u8\n')

    def answer(handler):
        if not handler.path.startswith('/live/'):
            return handler.reply(302 if 'moved' in handler.path else 404, Location='/live/a.m3u8', Content_Length=0)
        if not handler.headers['Authorization']:
            return handler.reply(401, WWW_Authenticate='Basic realm="camera"', Content_Length=0)
        body = (tmp_path / handler.path.removeprefix('/live/').replace('video?format=hls', 'a.m3u8')).read_bytes()
        return handler.reply(200, body, Content_Length=len(body))

    url = serve(answer, tls=True).replace('://', '://me:word@')
    check_clip(run := watch(source=f'{url}/{path}', models='motion'), run.wait_for('smoke', 'start', 20))


def test_a_url_of_one_picture_is_asked_again_and_again(watch, serve, smoky):
    pictures = smoky()

    def answer(handler):
        jpeg = cv2.imencode('.jpg', next(pictures))[1].tobytes()
        handler.reply(200, jpeg, Content_Type='image/jpeg', Content_Length=len(jpeg))

    check_clip(
        run := watch(source=f'{serve(answer)}/snapshot.jpg', models='motion'), run.wait_for('smoke', 'start', 20)
    )
    assert 'camera_lost' not in str(run.events)


def test_a_camera_whose_model_never_gets_its_turn_is_a_fault(watch, serve, smoky, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.lanes.UNJUDGED_SECONDS', 1)
    run = watch(source=serve(jpegs(smoky, 0.1)))
    run.wait_for('connected', 'notice', 20)
    with run.monitor.watchers[0].lanes[0].shared.lock:
        assert run.wait_for('rule_unjudged', 'start', 20)['rule'] == 'no_helmet'
    run.wait_for('rule_unjudged', 'end', 20)


def test_an_alarm_outlasts_a_restart_and_then_ends(watch, serve, dim_frame, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.rules.DELAYS', dict(smoke=(1, 1), no_helmet=(0.3, 0.5)))

    def pictures():
        for number in range(300):
            (frame := dim_frame(number))[20:40, 20:40, 1] = green
            yield frame

    green, url = 255, serve(jpegs(pictures, 0.1))
    start = (run := watch(source=url)).wait_for('no_helmet', 'start', 20)
    green = 0
    for states in (['start', 'end'], []):
        run.monitor.stop.set()
        run.thread.join()
        run.file.unlink()
        (run := watch(source=url)).wait_for('connected', 'notice', 20)
        if states:
            assert run.wait_for('no_helmet', 'end', 20) and run.events[1]['since'] == start['time']
        assert [line['state'] for line in run.events if line['event'] == 'no_helmet'] == states


def test_an_alarm_whose_rule_is_gone_after_a_restart_ends(watch, serve, dim_frame, tmp_path):
    alarm = dict(time='2027-01-04T08:00:00+00:00', camera='belt', event='zone', state='start', zone='left')
    StandingAlarms(tmp_path / 'out/standing')(alarm)
    run = watch(source=serve(jpegs(lambda: map(dim_frame, range(300)), 0.1)))
    assert run.wait_for('zone', 'end', 20)['zone'] == 'left'
    run.monitor.log.wait()
    assert not list(tmp_path.glob('out/standing/*'))


@pytest.mark.parametrize(
    ('cameras', 'wanted', 'scheme', 'tls'), [(1, 1, 'Basic', False), (1, 1, 'Digest', True), (8, 2, 'Basic', False)]
)
def test_a_wrong_password_is_not_tried_again_soon_on_any_channel(
    serve, stand_ins, tmp_path, cameras, wanted, scheme, tls
):
    tries = []

    def answer(handler):
        tries.extend(handler.headers.get_all('Authorization', []))
        handler.reply(401, WWW_Authenticate=f'{scheme} realm="camera", nonce="1"')

    url = serve(answer, tls).replace('://', '://me:wrong@')
    channels = {str(number): dict(source=f'{url}/{number}', models='colours') for number in range(cameras)}
    monitor, last = Monitor(make_site(dict(cameras=channels, out='out'), {}, tmp_path)), time.monotonic() + 20

    def on_tick():
        nonlocal last
        last = min(last, time.monotonic() + 1.5) if len(tries) >= wanted else last
        if time.monotonic() > last:
            monitor.stop.set()

    monitor.run(on_tick)
    assert len(tries) == wanted and 'Check the user and password' in (tmp_path / 'out/events.jsonl').read_text()


@pytest.mark.parametrize('cameras', [1, 2, 16])
def test_no_half_hour_holds_five_refusals(monkeypatch, cameras):
    login, tries = logins.Login(), []
    for now in range(0, 20_000, 5):
        monkeypatch.setattr(logins, 'time', type('Clock', (), dict(monotonic=lambda now=now: now)))
        for camera in filter(login.may_try, map(str, range(cameras))):
            login.refused(camera)
            login.left(camera)
            tries.append(now)
    assert len(tries) > 10 and min(np.subtract(tries[4:], tries[:-4])) > 1800


def test_a_forbidden_channel_does_not_hold_up_the_others():
    login = logins.Login()
    login.accepted('good')
    for camera in 'ab':
        login.refused(camera)
    login.left('good')
    assert not login.may_try('a') and login.may_try('good')


@settings(derandomize=True)
@given(st.lists(st.integers(2, 250), min_size=1, max_size=8))
def test_frames_that_come_in_bursts_keep_their_own_times(bursts):
    clock, arrivals = StreamClock(), np.repeat(np.cumsum(bursts), bursts) / 25
    seconds, due = np.array([clock.place(7 + number / 25, arrived) for number, arrived in enumerate(arrivals)]).T
    np.testing.assert_allclose(np.diff(seconds), 0.04)
    assert (due >= arrivals).all() and (due <= arrivals + 5).all()


@pytest.mark.parametrize('stamp', [lambda n: None, lambda n: 0, lambda n: n / 25, lambda n: n % 7])
def test_time_stamps_that_are_missing_stuck_slow_or_wrap_give_way_to_arrivals(stamp):
    clock = StreamClock()
    seconds = [clock.place(stamp(number), 100 + number)[0] for number in range(20)]
    np.testing.assert_allclose(np.diff(seconds)[5:], 1)


@pytest.mark.parametrize(('cameras', 'callers'), [(1, 1), (3, 2)])
def test_with_a_camera_for_each_core_each_core_judges_a_frame(
    serve, stand_ins, dim_frame, tmp_path, monkeypatch, cameras, callers
):
    model, together, shares = stand_ins['colours'], threading.Barrier(callers, timeout=20), []
    detect = model.detect

    def meeting(*arguments):
        if not monitor.stop.is_set():
            together.wait()
            monitor.stop.set()
        return detect(*arguments)

    monkeypatch.setattr('mine_mm.monitor.lanes.cores', lambda: 2)
    monkeypatch.setattr('mine_mm.monitor.lanes.share_cores', shares.append)
    monkeypatch.setattr(type(model), 'shares_cores', True)
    monkeypatch.setattr(model, 'detect', meeting)
    url = serve(jpegs(lambda: map(dim_frame, range(300)), 0.1))
    channels = {str(number): dict(source=url, models='colours') for number in range(cameras)}
    monitor = Monitor(make_site(dict(cameras=channels, out='out'), {}, tmp_path))
    monitor.run(lambda: together.broken and monitor.stop.set())
    assert (together.broken, shares) == (False, [callers] * cameras)
