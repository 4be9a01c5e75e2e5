import base64
import http.server
import json
import threading
import time

import numpy as np
import pytest

from mine_mm.monitor import webhook
from mine_mm.monitor.addresses import Address
from mine_mm.monitor.events import EventLog


def lines_of(log):
    return [json.loads(line) for line in (log.folder / 'events.jsonl').read_text('utf-8').splitlines()]


def test_snapshots_stay_under_the_quota_and_no_other_file_goes(tmp_path):
    log = EventLog(tmp_path, 0.02)
    (mine := tmp_path / 'snapshots/0.jpg').write_bytes(bytes(50_000))
    for number in range(20):
        log.add('../井下', 'smoke', 'start', picture=np.random.default_rng(number).integers(0, 256, (64, 64, 3), 'u1'))
    kept = sorted(set((tmp_path / 'snapshots').iterdir()) - {mine})
    assert mine.exists() and 15_000 < sum(file.stat().st_size for file in kept) <= 20_000
    assert [tmp_path / line['snapshot'] for line in lines_of(log)[-len(kept) :]] == kept


def test_events_outlast_a_torn_line_and_a_file_that_cannot_be_written(tmp_path, capsys):
    log, file = EventLog(tmp_path, 1), tmp_path / 'events.jsonl'
    file.unlink()
    file.mkdir()
    log.add('a', 'smoke', 'start')
    assert 'Events wait in memory' in capsys.readouterr().err
    file.rmdir()
    file.write_text('{"time": "20')
    log.retry()
    assert json.loads(file.read_text().splitlines()[1])['event'] == 'smoke'


@pytest.fixture
def receiver(monkeypatch):
    """Answers each post as the next of its `answers` says: with a status, or for None with silence."""
    monkeypatch.setattr(webhook, 'PAUSES', (0, 0.01, 0.01))
    monkeypatch.setattr(webhook, 'TIME_OUT', 0.5)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers['Content-Length'])))
            server.posts.append((self.path, self.headers['Authorization'], body))
            if (status := server.answers.pop(0)) is None:
                return time.sleep(1)
            self.send_response(status)
            self.send_header('Location', '/elsewhere')
            self.end_headers()

    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), Handler) as server:
        server.posts = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_failing_webhook_delays_nothing_is_retried_thrice_and_is_told_once(tmp_path, receiver):
    receiver.answers = [500, 204, None, 307, 500, 500, 500, 500, 200]
    log, url = EventLog(tmp_path, 1), f'http://me:s3/c#ret@127.0.0.1:{receiver.server_port}/hook?token=s3'
    log.listeners.append(hook := webhook.Webhook(Address.parse(url, ['http']), log))
    for camera in 'abcd':
        log.add(camera, 'smoke', 'start')
    assert len(lines_of(log)) == 4 and len(receiver.posts) < 4
    hook.finish(20)
    assert [body['camera'] for *_, body in receiver.posts] == [*'aabbbcccd']
    assert {post[:2] for post in receiver.posts} == {
        ('/hook?token=s3', f'Basic {base64.b64encode(b"me:s3/c#ret").decode()}')
    }
    assert [(line['event'], line['state']) for line in lines_of(log)[4:]] == [
        ('webhook_failed', s) for s in ('start', 'end')
    ]
    assert 's3' not in str(lines_of(log))
