import http.server
import json
import shutil
import subprocess
import threading
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from mine_mm.imaging.fusion import Fusion
from mine_mm.monitor.monitor import Monitor
from mine_mm.monitor.settings import make_site
from mine_mm.runtime.description import Description
from mine_mm.runtime.model import Model


class ColourFinder(Model):
    """Finds people where a picture is red, and bare heads where it is green. A blue corner makes it fail."""

    description = Description('detection', ('Worker', 'NO-Hardhat'), 0.5)

    def detect(self, bgr, score_thr):
        if bgr[0, 0, 0] > 200:
            raise RuntimeError('out of order')
        rows = [
            (x, y, x + width, y + height, 0.9, label)
            for label, channel in enumerate((2, 1))
            for x, y, width, height, _ in cv2.connectedComponentsWithStats((bgr[..., channel] > 200).view('u1'))[2][1:]
        ]
        rows = np.array(rows, float).reshape(-1, 6)
        return rows[:, :4], rows[:, 4], rows[:, 5]


class MotionFinder(Model):
    """Finds smoke where a fused picture is white, and keeps the pictures."""

    description = Description('detection', ('smoke',), 0.5, fusion=Fusion('sum', seconds=0.3))

    def __init__(self):
        self.seen = []

    def detect(self, bgr, score_thr):
        self.seen.append(bgr)
        x, y, width, height = cv2.boundingRect((bgr.min(2) > 250).view('u1'))
        return np.array([[x, y, x + width, y + height]], float), np.array([0.9]), np.array([0])


class RockFinder(Model):
    """Rock is where a picture is red."""

    description = Description('segmentation', ('background', 'rock'))

    def segment(self, bgr):
        return bgr[..., 2] > 200


@pytest.fixture
def stand_ins(monkeypatch):
    models = dict(colours=ColourFinder(), motion=MotionFinder(), headless=ColourFinder(), rocks=RockFinder())
    models['headless'].description = Description('detection', ('person', 'helmet'), 0.5)
    monkeypatch.setattr('mine_mm.monitor.monitor.ENDING_SECONDS', 0.5)
    monkeypatch.setattr('mine_mm.monitor.monitor.open_model', lambda name, **_: models[Path(name).name])
    return models


@pytest.fixture(scope='session')
def dim_frame():
    """A still, dim scene with a sensor's noise."""

    def draw(number, size=(160, 96), noise=1.5):
        scene = cv2.resize(np.random.default_rng(0).uniform(4, 22, (6, 8, 3)), size)
        return (scene + np.random.default_rng(number).normal(0, noise, scene.shape)).clip(0, 255).astype(np.uint8)

    return draw


@pytest.fixture
def film(tmp_path, write_video, dim_frame):
    """A video of so many seconds, in which `act` changes each frame, given its time."""

    def write(seconds, act, **flags):
        frames = (act(dim_frame(number), number / 10) for number in range(10 * seconds))
        return str(write_video(tmp_path / 'film.mkv', frames, **flags))

    return write


@pytest.fixture(scope='session')
def own_certificate(tmp_path_factory):
    """The files of a key and of a certificate that it signed itself."""
    if not shutil.which('openssl'):
        pytest.skip('openssl is not installed')
    folder = tmp_path_factory.mktemp('tls')
    words = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=camera -addext subjectAltName=IP:127.0.0.1'
    words += ' -keyout key.pem -out own.pem'
    subprocess.run(['openssl', *words.split()], cwd=folder, check=True, capture_output=True)
    return folder / 'key.pem', folder / 'own.pem'


@pytest.fixture
def receiver(monkeypatch):
    """Answers as `answer` says: with a status, a status and a body, or for None by hanging up. `taken` got a 2xx."""
    monkeypatch.setattr('mine_mm.monitor.delivery.outbox.PAUSES', (0.01,))

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers['Content-Length'])))
            server.posts.append((self.path, self.headers['Authorization'], body))
            if answer := server.answer(body):
                status, reply = answer if isinstance(answer, tuple) else (answer, b'')
                server.taken += [body] * (status < 300)
                self.send_response(status)
                self.send_header('Location', '/elsewhere')
                self.end_headers()
                self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler) as server:
        server.posts, server.taken = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope='session')
def until():
    def wait(is_so):
        deadline = time.monotonic() + 20
        while not (answer := is_so()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return answer

    return wait


class Watch:
    def __init__(self, folder, site):
        self.monitor = Monitor(make_site(dict(site, out='out'), {}, folder))
        self.file = folder / 'out/events.jsonl'
        self.thread = threading.Thread(target=self.monitor.run)
        self.thread.start()
        self.read = 0

    @property
    def events(self):
        return [json.loads(line) for line in self.file.read_text('utf-8').split('\n')[:-1]]

    def wait_for(self, event, state, seconds):
        """The next such event."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for line in self.events[self.read :]:
                self.read += 1
                if (line['event'], line['state']) == (event, state):
                    return line
            time.sleep(0.05)
        raise AssertionError(f'no {event} {state} in {self.events}')

    def finished(self):
        """What the cameras told, with its time in the file."""
        self.thread.join(60)
        told = [line for line in self.events if line['camera'] and line['event'] != 'connected']
        return [(line['event'], line['state'], round(line.get('seconds', 0), 1)) for line in told]


@pytest.fixture
def watch(tmp_path, stand_ins):
    watches = []

    def start(site=(), **camera):
        watches.append(Watch(tmp_path, dict(site, cameras=dict(belt={'models': 'colours', **camera}))))
        return watches[-1]

    yield start
    for each in watches:
        each.monitor.stop.set()
        each.thread.join()
