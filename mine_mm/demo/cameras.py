"""Cameras on loopback that show workers walking through drawn roadways, and a site's file that watches them."""

import http.server
import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import cv2
import numpy as np

from mine_mm.imaging.low_light import DISPLAY_GAMMA, lamp_light

from .roadway import HEIGHT, WIDTH, draw_bolt, draw_lamp, draw_roadway, draw_worker

RATE = 10
SECONDS = 20  # that a worker takes for the path
PATH_LENGTH = 1.6 * WIDTH  # so that each worker is out of view for a while
STARTS = ((0.0,), (0.1, 0.3, 0.75), (0.0, 0.2, 0.4), (0.55,))  # each camera's workers, in shares of their path
SITE = """\
# The demo's cameras show generated footage. What you draw on the page is saved here.
out: events
cameras:
  crusher:
    source: "${DEMO_CAMERAS}/0"
    models: exported
    rules: [zone]
    zones:
      feed: [[0.5, 0.7], [0.85, 0.7], [0.98, 0.99], [0.5, 0.99]]  # nobody may enter
  air door:
    source: "${DEMO_CAMERAS}/1"
    models: exported
    rules: []
    lines:
      door: [[0.5, 0.45], [0.5, 0.99]]  # counts people
  heading:
    source: "${DEMO_CAMERAS}/2"
    models: exported
    rules: []
    alarms:
      crowd: {when: more_than, class: worker, count: 2}
  pump room:
    source: "${DEMO_CAMERAS}/3"
    models: exported
    rules: []
    zones:
      roof: [[0.1, 0.16], [0.9, 0.16], [0.9, 0.36], [0.1, 0.36]]
    alarms:
      unmanned: {when: absent, class: worker, seconds: 4}
      bolt missing: {when: absent, class: anchor bolt, zone: roof}
"""


def draw_footage(camera: int) -> Iterator[np.ndarray]:
    """BGR frames without end, each with fresh noise as a live camera's. Every second camera's workers walk left."""
    rng = np.random.default_rng(camera)
    roadway, lamp = draw_roadway(rng), (rng.uniform(0.3, 0.7), 0.08)
    for across in (0.3, 0.7):
        draw_bolt(roadway, across * WIDTH, 0.27 * HEIGHT, 13)
    draw_lamp(glare := np.zeros_like(roadway), lamp[0] * WIDTH, lamp[1] * HEIGHT, 15)
    light = (lamp_light(roadway.shape, lamp, 0.45, ambient=0.15) * 2**-3.5) ** (1 / DISPLAY_GAMMA)
    workers = [(start, rng.integers(2**31), rng.uniform(12, 15)) for start in STARTS[camera]]
    for number in itertools.count():
        image = roadway.copy()
        for start, seed, unit in workers:
            walked = ((start + number / (RATE * SECONDS)) % 1 - 0.5) * PATH_LENGTH * (-1) ** camera
            draw_worker(image, np.random.default_rng(seed), WIDTH / 2 + walked, 0.95 * HEIGHT - 3 * (16 - unit), unit)
        noise = rng.integers(0, 4, (HEIGHT, WIDTH, 1), np.uint8)
        yield cv2.add((image * light).astype(np.uint8) + noise, glare)


@contextmanager
def playing() -> Iterator[str]:
    """Gives a URL, under which `/0`, `/1` and so on are those cameras, as MJPEG."""
    cameras = {f'/{number}': number for number in range(len(STARTS))}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in cameras:
                return self.send_error(404)
            self.send_response(200)
            self.send_header('Content-Type', 'multipart/x-mixed-replace; boundary=frame')
            self.end_headers()
            start, head = time.monotonic(), b'--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n'
            with suppress(OSError):
                for number, frame in enumerate(draw_footage(cameras[self.path])):
                    jpeg = cv2.imencode('.jpg', frame)[1].tobytes()
                    time.sleep(max(start + number / RATE - time.monotonic(), 0))
                    self.wfile.write(head % (len(jpeg), jpeg))

        def log_message(self, *_: object) -> None:
            pass

    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f'http://127.0.0.1:{server.server_port}'
        finally:
            server.shutdown()
