"""The page's server and the page in Chromium, on a camera of the test's own."""

import http.client
import http.server
import json
import shutil
import socket
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from mine_mm.data.detection import read_detection_data
from mine_mm.errors import UserError
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.page.access import Access
from mine_mm.monitor.page.history import History
from mine_mm.monitor.page.server import serving
from mine_mm.monitor.settings import read_site

NAME, TOKEN = '<img src/x>"皮带" & <b>', 'a token of some length'
SITE = """\
out: out
cameras:  # the east shaft
  '{name}':
    source: "http://me:${{WORD}}@127.0.0.1:{port}/video?key=hunter2"  # do not tell
    models: colours
    rate: 10
  broken: {{source: "http://me:hunter2@127.0.0.1:{port}/nothing", models: rocks}}
"""
FLAGS = '--disable-gpu --disable-quic --no-first-run --disable-background-networking'
FLAGS += ' --disable-component-update --disable-sync'


class Room:
    """Its camera shows a person on the left, and on the right a bare head."""

    def __init__(self, file):
        self.file, self.out, self.stack = file, file.parent / 'out', ExitStack()

    def start(self):
        self.monitor, access = Monitor(read_site(self.file, {}), is_served=True), Access('0')
        self.url, self.port = access.url, access.socket.getsockname()[1]
        self.stack.enter_context(serving(self.monitor, access))
        (thread := threading.Thread(target=self.monitor.run)).start()
        self.stack.callback(thread.join)
        self.stack.callback(self.monitor.stop.set)
        return self

    def ask(self, path, body=None, **headers):
        """The status, and the JSON or else the text."""
        headers = {'Content-Type': 'application/json'} | {
            key.replace('_', '-'): value for key, value in headers.items()
        }
        with closing(http.client.HTTPConnection('127.0.0.1', self.port, timeout=20)) as connection:
            connection.request(
                'GET' if body is None else 'POST', path, (body is not None and json.dumps(body)) or None, headers
            )
            answer = connection.getresponse()
            text = answer.read().decode(errors='replace')
        assert 'hunter2' not in text
        return answer.status, json.loads(text) if 'json' in answer.getheader('Content-Type', '') else text


@pytest.fixture
def room(tmp_path, stand_ins, dim_frame, monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if 'video' in self.path else 404)
            self.send_header('Content-Type', 'multipart/x-mixed-replace; boundary=frame')
            self.end_headers()
            with suppress(OSError):
                for number in range(2000 * ('video' in self.path)):
                    picture = dim_frame(number, (320, 180))
                    picture[40:140, 60:100, 2] = picture[40:60, 240:260, 1] = 255
                    jpeg = cv2.imencode('.jpg', picture)[1].tobytes()
                    self.wfile.write(
                        b'--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n' % (len(jpeg), jpeg)
                    )
                    time.sleep(0.05)

        def log_message(self, *_):
            pass

    monkeypatch.setenv('WORD', 'hunter2')
    monkeypatch.delenv('MINE_MM_TOKEN', raising=False)
    monkeypatch.setattr('mine_mm.monitor.rules.DELAYS', dict(smoke=(1, 1), no_helmet=(0.3, 0.5), zone=(0.3, 3)))
    for module in ('clips', 'recorder'):
        monkeypatch.setattr(f'mine_mm.monitor.{module}.AFTER', 0.5)
    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler) as camera:
        threading.Thread(target=camera.serve_forever, args=[0.01], daemon=True).start()
        (tmp_path / 'site.yaml').write_text(SITE.format(name=NAME, port=camera.server_port), encoding='utf-8-sig')
        with (room := Room(tmp_path / 'site.yaml')).stack:
            yield room
        camera.shutdown()


@pytest.fixture(scope='module')
def browser():
    if not (chromium := shutil.which('chromium')):
        pytest.skip('chromium is not installed')
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=FLAGS.split()) as it,
    ):
        yield it


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=dict(width=1400, height=900), locale='en-GB') as context:
        page, errors, urls = context.new_page(), [], []
        page.on('pageerror', lambda error: errors.append(error))
        page.on('request', lambda request: urls.append(request.url))
        page.on('dialog', lambda dialog: dialog.accept())
        yield page
        assert errors == [] and all(url.startswith(('http://127.0.0.1:', 'data:')) for url in urls)


def click_on_picture(page, *points):
    box = page.locator('#stage img[src]').bounding_box()
    for x, y in points:
        page.mouse.click(box['x'] + x * box['width'], box['y'] + y * box['height'])


def test_a_shift_in_the_control_room(room, page, until, mine_mm, stand_ins, monkeypatch):
    text = room.file.read_text(encoding='utf-8')
    page.goto(room.start().url)
    page.wait_for_selector('article.alarm >> text=No helmet')
    page.wait_for_selector('article.fault >> text=Camera lost')
    assert page.locator('article h3').all_inner_texts() == [NAME, 'broken'] and not page.locator('b').count()
    assert sorted(tag.split()[0] for tag in page.locator('.tag.box').all_inner_texts()) == ['NO-Hardhat', 'Worker']
    page.wait_for_function('() => document.querySelector("article img").naturalWidth == 320')

    page.click('article button')
    page.click('#new-zone')
    click_on_picture(page, (0.1, 0.5), (0.4, 0.5), (0.4, 0.9), (0.1, 0.9))
    page.fill('[name=title]', '<i>破碎机')
    page.click('#save')
    page.wait_for_selector('#stage polygon.alarm')
    page.click('#new-line')
    click_on_picture(page, (0.5, 0.2), (0.5, 0.8))
    page.fill('[name=title]', '<i>破碎机')
    page.click('#save')
    page.wait_for_selector('#refusal >> text=not in use')
    page.fill('[name=title]', 'door')
    page.select_option('[name=direction]', 'left')
    page.click('#save')
    page.wait_for_selector('#shapes >> text=door')
    saved = room.file.read_text(encoding='utf-8')
    camera = yaml.safe_load(saved)['cameras'][NAME]
    assert all(line in saved.splitlines() for line in text.splitlines()) and not page.locator('i').count()
    assert np.ravel(camera['zones']['<i>破碎机']) == pytest.approx([0.1, 0.5, 0.4, 0.5, 0.4, 0.9, 0.1, 0.9], abs=0.005)
    assert camera['alarms']['door'] == {'when': 'counts', 'class': 'Worker', 'direction': 'left', 'line': 'door'}
    page.click('#shapes li:has-text("破碎机") >> text=Delete')
    page.wait_for_selector('#events >> text=Present: over')
    page.click('#editor >> text=Close')

    room.stack.close()
    page.wait_for_selector('#offline')
    page.goto(room.start().url)
    page.select_option('[name=kind]', 'present')
    page.wait_for_function('() => document.querySelectorAll("#events li").length == 2')
    for field, value, undone in (('until', '2020-01-01T00:00', ''), ('since', '2200-01-01T00:00', '')):
        page.fill(f'[name={field}]', value)
        page.wait_for_selector('#none')
        page.fill(f'[name={field}]', undone)
        page.wait_for_selector('#events li')
    page.select_option('[name=camera]', 'broken')
    page.wait_for_selector('#none')
    page.select_option('[name=camera]', NAME)
    page.click('#events .alarm')
    page.wait_for_function('() => document.querySelector("video").currentTime > 0.2')
    assert page.evaluate('document.querySelector("#event img").naturalWidth') == 320
    page.click('#false')
    page.wait_for_selector('#events .false')

    (folder,) = (room.out / 'false-alarms').iterdir()
    assert str(folder) in page.inner_text('#outcome') and 'hunter2' not in page.content()
    (record,) = (record for split in read_detection_data(folder).splits.values() for record in split)
    assert [(box.label, round(box.x1, -1)) for box in record.boxes] == [('NO-Hardhat', 240)]
    monkeypatch.setattr('mine_mm.labelling.labeller.open_model', lambda *_, **__: stand_ins['colours'])
    assert mine_mm('label', folder, '--out', room.out / 'anew') == 0 and len(list(room.out.glob('anew/*.jpg'))) == 1
    page.click('#false')
    until(lambda: not list(folder.glob('*.jpg')))
    page.click('#event >> text=Close')
    page.click('#language')
    page.wait_for_selector('article >> text=未戴安全帽')


def test_with_a_token_nothing_is_shown_until_it_is_given(room, page, monkeypatch):
    monkeypatch.setenv('MINE_MM_TOKEN', TOKEN)
    page.goto(room.start().url)
    for path in ('/health', '/metrics', '/api/events', '/snapshots/20270101T000000.000000Z_1_zone.jpg'):
        assert room.ask(path)[0] == room.ask(path, Authorization='Bearer 0')[0] == 401
    for path in ('/api/live', '/api/shapes', '/api/false-alarms'):
        assert room.ask(path, {})[0] == 401
    assert room.ask('/metrics', Authorization=f'Bearer {TOKEN}', Host='control-room')[0] == 200
    for token, sign in (('wrong', '#wrong'), (TOKEN, 'article img[src]')):
        page.fill('[name=token]', token)
        assert not page.locator('article').count()
        page.click('#login button')
        page.wait_for_selector(sign)
    assert TOKEN not in str(page.context.cookies()) and not page.evaluate('document.cookie')


@pytest.mark.parametrize(
    ('place', 'token', 'words'),
    [
        ('0.0.0.0:0', '', 'needs a token'),
        ('[::]:0', '', 'needs a token'),
        ('0', 'short', 'needs a token'),
        ('http://localhost:80', '', 'takes a port'),
        ('70000', '', 'takes a port'),
    ],
)
def test_where_it_will_not_listen(monkeypatch, place, token, words):
    monkeypatch.setenv('MINE_MM_TOKEN', token)
    with pytest.raises(UserError, match=words):
        Access(place)


def test_a_port_alone_is_on_loopback_and_one_in_use_is_named(room):
    with (access := Access('0')).socket, pytest.raises(UserError, match='cannot listen'):
        assert access.socket.getsockname()[0] == '127.0.0.1'
        Access(str(access.socket.getsockname()[1]))


def test_other_origins_other_files_and_wrong_requests_are_refused(room):
    before, change = room.start().file.read_bytes(), dict(camera=NAME, kind='lines', name='a', points=[[0, 0], [1, 1]])
    change['alarm'] = {'when': 'counts', 'class': 'person'}
    for headers in (
        dict(Origin='http://127.0.0.1:1'),
        dict(Origin='null'),
        dict(Host='other.test'),
        dict(Sec_Fetch_Site='same-site'),
    ):
        assert room.ask('/api/shapes', change, **headers)[0] == room.ask('/api/events', **headers)[0] == 403
    assert room.ask('/api/shapes', change, Content_Type='text/plain')[0] == 415
    assert room.ask('/api/shapes', change | dict(name='a' * 70_000))[0] == 413
    assert room.ask('/api/shapes', change | dict(camera='broken'))[1].startswith(
        'The rule a of the camera broken needs'
    )
    for path, body in (
        ('/api/shapes', [1]),
        ('/api/shapes', {}),
        ('/api/false-alarms', dict(id='')),
        ('/api/events?since=x', None),
    ):
        assert room.ask(path, body)[0] == 400
    for path in ('/snapshots/..%2Fevents.jsonl', '/snapshots/../../site.yaml', '/static/../server.py', '/static/no.js'):
        assert room.ask(path)[0] == 404
    assert room.file.read_bytes() == before
    assert room.ask('/api/shapes', change, Origin=room.url[:-1])[0] == 200


def test_health_and_metrics(room, until):
    room.start()
    until(lambda: room.ask('/api/events?kind=alarms')[1] and room.ask('/api/events?kind=camera_lost')[1])
    status, health = room.ask('/health')
    assert (status, health['cameras'][NAME]['alarms']) == (503, [dict(event='no_helmet')])
    assert dict(event='camera_lost') in health['cameras']['broken']['faults']
    families = text_string_to_metric_families(room.ask('/metrics')[1])
    samples = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert [samples['mine_mm_camera_healthy', name] for name in (NAME, 'broken')] == [1, 0]
    assert (
        samples['mine_mm_alarm', NAME, 'no_helmet', '']
        == samples['mine_mm_events_total', NAME, 'no_helmet', 'start']
        == 1
    )
    room.stack.close()
    room.file.write_text(room.file.read_text(encoding='utf-8').partition('  broken')[0], encoding='utf-8')
    room.start()
    until(lambda: room.ask('/health')[0] == 200)


def test_a_disk_that_hangs_is_a_fault_while_the_cameras_stay_live(room, until, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.events.HUNG_SECONDS', 0.3)
    monkeypatch.setattr('os.fsync', lambda _: is_well.wait())
    is_well = threading.Event()
    room.start().stack.callback(is_well.set)
    until(lambda: (health := room.ask('/health')[1])['faults'] and health['cameras'][NAME]['alarms'])
    assert [fault['event'] for fault in room.ask('/api/live', {})[1]['faults']] == ['disk_failed']
    is_well.set()
    until(lambda: room.ask('/api/events?kind=alarms')[1] and not room.ask('/health')[1]['faults'])


def test_a_model_that_falls_behind_leaves_only_the_newest_frames_held(room, until):
    watcher = room.start().monitor.watchers[0]
    (lane,) = watcher.lanes
    with lane.shared.lock:
        start = until(lambda: watcher.frame).seconds
        until(lambda: watcher.frame.seconds > start + 1.5)
        until(lambda: len(lane._waiting) == 1)


def test_browsers_that_stop_reading_hold_up_neither_judging_nor_the_others(room, until):
    (lane,) = room.start().monitor.watchers[0].lanes
    until(lambda: lane.latest)
    with ExitStack() as stack:
        for _ in range(5):
            stuck = stack.enter_context(socket.create_connection(('127.0.0.1', room.port)))
            stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
            head = b'POST /api/live HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n'
            stuck.sendall(100 * (head + b'Content-Length: 17\r\n\r\n{"seen":{"0":""}}'))
        serials = set()
        until(
            lambda: (
                serials.add(room.ask('/api/live', dict(seen={0: ''}))[1]['cameras'][0]['serial']) or len(serials) > 10
            )
        )


def test_a_lines_count_goes_on_after_a_restart(room, until):
    room.file.write_text(
        room.file.read_text(encoding='utf-8').replace('rate: 10', 'lines: {door: [[0, 0], [0, 1]]}'), encoding='utf-8'
    )
    room.start().monitor.log.add(NAME, 'counts', 'notice', line='door', direction='left', counts=dict(left=7))
    room.stack.close()
    room.start()
    until(lambda: 'direction="left",line="door",rule="counts"} 7.0' in room.ask('/metrics')[1])


def test_many_events_are_searched_from_the_disk_through_rotation_and_damage(tmp_path, request):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    events = [
        dict(
            time=(start + timedelta(seconds=n // 2)).isoformat(),
            camera='ab'[n % 2],
            event='zone',
            state='start',
            id=f'{n:05}',
        )
        for n in range(5000)
    ]
    (tmp_path / 'events.jsonl').write_text('{"time": "20\n[]\n' + ''.join(f'{json.dumps(each)}\n' for each in events))
    (tmp_path / 'events.sqlite').write_text('damaged' * 100)
    request.addfinalizer(tracemalloc.stop)
    tracemalloc.start()
    for _ in range(2):
        with closing(History(tmp_path)) as history:
            history.wait()
            found = history.search(
                query := dict(camera='b', since='2027-01-01T08:00:10+08:00', until='2027-01-01T00:01Z')
            )
            found += history.search(query | dict(before=found[-1]['id']))
            held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, '*/json/*')])
        assert sum(trace.size for trace in held.traces) < 3e5  # parsed, the events take ten times that
        assert [int(each['id']) for each in found] == list(range(121, 20, -2))
        (tmp_path / 'events.jsonl').write_text('')


def test_the_page_the_tracker_and_every_delivery_need_no_torch():
    code = (
        'import sys; sys.modules.update(dict.fromkeys("torch mmengine mmcv matplotlib skimage psutil".split()));'
        'import mine_mm.monitor.page.server, mine_mm.monitor.delivery.mqtt, mine_mm.apis.tracks'
    )
    assert subprocess.run([sys.executable, '-c', code]).returncode == 0
