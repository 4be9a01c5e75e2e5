import base64
import json
import threading
import time

import numpy as np
import pytest

from mine_mm.monitor.addresses import Address
from mine_mm.monitor.delivery import outbox, webhook
from mine_mm.monitor.events import EventLog


def lines_of(log):
    return [json.loads(line) for line in (log.folder / 'events.jsonl').read_text('utf-8').splitlines()]


def test_snapshots_stay_under_the_quota_and_no_other_file_goes(tmp_path):
    log = EventLog(tmp_path, 0.02)
    (mine := tmp_path / 'snapshots/0.jpg').write_bytes(bytes(50_000))
    for number in range(20):
        log.add('../井下', 'smoke', 'start', picture=np.random.default_rng(number).integers(0, 256, (64, 64, 3), 'u1'))
    log.wait()
    kept = sorted(set((tmp_path / 'snapshots').iterdir()) - {mine})
    assert mine.exists() and 15_000 < sum(file.stat().st_size for file in kept) <= 20_000
    assert [tmp_path / line['snapshot'] for line in lines_of(log)[-len(kept) :]] == kept


def test_events_outlast_a_torn_line_and_a_file_that_cannot_be_written(tmp_path, capsys):
    log, file = EventLog(tmp_path, 1), tmp_path / 'events.jsonl'
    file.unlink()
    file.mkdir()
    log.add('a', 'smoke', 'start')
    log.wait()
    assert 'Events wait in memory' in capsys.readouterr().err
    file.rmdir()
    file.write_text('{"time": "20')
    log.retry()
    log.wait()
    assert json.loads(file.read_text().splitlines()[1])['event'] == 'smoke'


def hooked(folder, receiver, host='127.0.0.1'):
    log, url = EventLog(folder, 1), f'http://me:s3/c#ret@{host}:{receiver.server_port}/hook?token=s3'
    log.listeners.append(hook := webhook.Webhook(Address.parse(url, ['http']), log))
    return log, hook


def test_a_failing_webhook_delays_nothing_loses_nothing_and_is_told_once(until, tmp_path, receiver):
    answers, is_open = [None, 307, 503, 401, 404, None, 502], threading.Event()
    receiver.answer = lambda _: is_open.wait() and (answers.pop(0) if answers else 204)
    log, hook = hooked(tmp_path, receiver)
    for camera in 'abcd':
        log.add(camera, 'smoke', 'start')
    is_open.set()
    until(lambda: len(receiver.taken) == 4)
    hook.finish()
    assert receiver.taken == lines_of(log)[:4] and len({event['id'] for event in receiver.taken}) == 4
    assert {post[:2] for post in receiver.posts} == {
        ('/hook?token=s3', f'Basic {base64.b64encode(b"me:s3/c#ret").decode()}')
    }
    assert [(line['event'], line['state']) for line in lines_of(log)[4:]] == [
        ('webhook_failed', s) for s in ('start', 'end')
    ]
    assert 's3' not in str([line.get('detail') for line in lines_of(log)])


def test_events_wait_for_the_next_run_with_the_same_host(tmp_path, receiver):
    receiver.answer = lambda _: None
    log, hook = hooked(tmp_path, receiver)
    for state in ('start', 'end', 'start'):
        log.add('井下', 'smoke', state)
    hook.finish()
    assert '3 event(s) wait in' in lines_of(log)[-1]['detail']
    receiver.answer = lambda _: 200
    for host, count in (('localhost', 0), ('127.0.0.1', 3), ('127.0.0.1', 3)):
        hooked(tmp_path, receiver, host)[1].finish()
        assert receiver.taken == [line for line in lines_of(log) if line['camera']][:count]


def test_a_slow_receiver_gets_everything_before_the_end(tmp_path, receiver):
    receiver.answer = lambda _: time.sleep(0.05) or 200
    log, hook = hooked(tmp_path, receiver)
    for camera in 'abcdefgh':
        log.add(camera, 'smoke', 'start')
    hook.finish()
    assert receiver.taken == lines_of(log)


@pytest.mark.parametrize(('status', 'words'), [(400, 'is given up'), (500, '1 event(s) wait')])
def test_an_event_that_the_receiver_chokes_on_holds_back_no_alarm(until, tmp_path, receiver, status, words):
    receiver.answer = lambda event: 200 if event['camera'] else status
    log, hook = hooked(tmp_path, receiver)
    log.add(None, 'watch', 'start')
    log.add('a', 'smoke', 'start')
    until(lambda: len(receiver.posts) > 3)
    hook.finish()
    assert [event['event'] for event in receiver.taken] == ['smoke'] and words in lines_of(log)[-1]['detail']


def test_a_full_outbox_keeps_its_alarms(tmp_path, receiver, monkeypatch):
    monkeypatch.setattr(outbox, 'MOST_WAITING', 3)
    receiver.answer = lambda _: None
    log, hook = hooked(tmp_path, receiver)
    for camera, event in zip('abcde', ['smoke', *['camera_lost'] * 4], strict=True):
        log.add(camera, event, 'start')
    hook.finish()
    receiver.answer = lambda _: 200
    hooked(tmp_path, receiver)[1].finish()
    assert [event['camera'] for event in receiver.taken] == [*'ade']
