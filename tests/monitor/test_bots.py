"""Against a mock that checks and answers as each platform's manual says. No real group is involved."""

import base64
import hashlib
import hmac
import time
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from mine_mm.errors import UserError
from mine_mm.monitor.delivery import bots
from mine_mm.monitor.delivery.platforms import PLATFORMS
from mine_mm.monitor.delivery.settings import read_bots
from mine_mm.monitor.events import EventLog
from mine_mm.monitor.rule_settings import ALARMS, CONDITIONS
from mine_mm.monitor.wording import WORDS

TOKEN, SECRET = 'a1b2' * 8, 'SEC+/秘'
WELL = dict(
    dingtalk=dict(errcode=0, errmsg='ok'), wecom=dict(errcode=0, errmsg='ok'), feishu=dict(code=0, msg='success')
)


def text_of(body):
    return body['text']['content'] if body.get('msgtype') == 'text' else body['content']['text']


@pytest.fixture
def group(receiver, tmp_path, monkeypatch):
    """Starts a bot. `replies` come first, and `said` holds each message that was taken, with its time."""
    monkeypatch.setattr(bots, 'MINUTE', 1.0)
    monkeypatch.setenv('SECRET', SECRET)

    def start(kind, replies=(), **settings):
        def answer(body):
            if reply := next(replies, None):
                return reply
            bot.said.append((time.monotonic(), text_of(body)))
            return 200, WELL[kind]

        url = f'http://127.0.0.1:{receiver.server_port}/send?access_token={TOKEN}'
        (made,) = read_bots({'夜班': dict(kind=kind, url=url, **settings)})
        log, replies, receiver.answer = EventLog(tmp_path, 0), iter(replies), answer
        bot = bots.Bot(made, log)
        bot.said, bot.events = [], []
        log.listeners += [bot, bot.events.append]
        return log, bot

    return start


def signed(key, message):
    return base64.b64encode(hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()).decode()


@pytest.mark.parametrize('kind', PLATFORMS)
def test_a_message_is_signed_and_shaped_as_its_platform_wants(group, receiver, kind):
    log, bot = group(kind, **({} if kind == 'wecom' else dict(secret='${SECRET}')))
    log.add('皮带', 'connected', 'notice')
    log.add('<at user_id="all">\n<@all>', 'crosses', 'notice', rule='扒车', line='gate', direction='left')
    bot.finish()
    ((path, _, body),) = receiver.posts
    query = {key: value for key, (value,) in parse_qs(urlsplit(path).query).items()}
    heading, line = text_of(body).split('\n')
    assert (
        heading == '[mine-mm]' and line.endswith('＜＠all> | 越线 | 扒车 | gate | 向左') and not set(line) & set('<@')
    )
    assert query.pop('access_token') == TOKEN
    if kind == 'dingtalk':
        assert query['sign'] == signed(SECRET, f'{query["timestamp"]}\n{SECRET}')
        assert int(query['timestamp']) / 1000 == pytest.approx(time.time(), abs=60)
    elif kind == 'feishu':
        assert (body['sign'], body['msg_type']) == (signed(f'{body["timestamp"]}\n{SECRET}', ''), 'text')
        assert int(body['timestamp']) == pytest.approx(time.time(), abs=60)
    else:
        assert (query, body.keys()) == ({}, {'msgtype', 'text'})


@pytest.mark.parametrize(('kind', 'limit'), [('dingtalk', 20), ('wecom', 20), ('feishu', 100)])
def test_a_storm_keeps_to_the_rate_and_the_size_and_loses_nothing(group, kind, limit):
    log, bot = group(kind)
    for number in range(60):
        log.add(f'{"井" * 60}{number}', 'smoke', 'start')
    bot.finish()
    times, texts = zip(*bot.said, strict=True)
    assert np.diff(times).min() >= 1 / limit and max(len(text.encode()) for text in texts) <= 2048
    lines = [line for text in texts for line in text.split('\n')[1:]]
    assert [line.split(' | ')[1].lstrip('井') for line in lines] == list(map(str, range(60)))


@pytest.mark.parametrize(
    ('kind', 'reply', 'words'),
    [
        ('dingtalk', (200, dict(errcode=310000, errmsg='sign not match')), 'code 310000, sign not match'),
        ('wecom', (200, dict(errcode=93000, errmsg=f'invalid webhook url {TOKEN}')), 'code 93000, invalid webhook'),
        ('feishu', (200, dict(code=19024, msg='Key Words Not Found')), 'code 19024, Key Words'),
        ('feishu', (400, dict(code=9499, msg='Bad Request')), 'code 9499'),
        ('feishu', (200, WELL['wecom']), 'without the reply of a feishu bot'),
        ('wecom', (200, b'<html>Sign in to the network</html>'), 'status 200, without'),
    ],
)
def test_an_error_inside_a_reply_is_a_fault_and_the_event_waits(until, group, monkeypatch, kind, reply, words):
    monkeypatch.setattr(bots, 'REFUSAL_PAUSE', 0.05)
    log, bot = group(kind, [reply] * 3, language='en')
    log.add('belt', 'smoke', 'end')
    until(lambda: len(bot.events) == 3)
    bot.finish()
    _, start, end = bot.events
    assert (start['event'], start['receiver'], end['state']) == ('bot_failed', '夜班', 'end')
    assert words in start['detail'] and TOKEN not in start['detail']
    assert [text.partition(' | ')[2] for _, text in bot.said] == ['belt | Smoke: over']


@pytest.mark.parametrize(
    ('kind', 'code', 'seconds'), [('dingtalk', 410100, 600), ('wecom', 45009, 60), ('feishu', 11232, 10)]
)
def test_a_throttled_bot_is_left_alone_and_the_next_run_sends_what_waits(until, group, receiver, kind, code, seconds):
    log, bot = group(kind, [(200, dict(errcode=code, code=code))])
    log.add('belt', 'smoke', 'start')
    until(lambda: bot.is_failing)
    bot.finish()
    assert len(receiver.posts) == 1 and bot._paused_until - time.monotonic() == pytest.approx(seconds, abs=5)
    (later := group(kind)[1]).finish()
    assert len(later.said) == 1


def test_a_text_that_dingtalk_refuses_takes_no_other_with_it(group, receiver):
    log, bot = group('dingtalk')
    well = receiver.answer
    receiver.answer = lambda body: (200, dict(errcode=430102)) if 'rude' in text_of(body) else well(body)
    for camera in ('first', 'second', 'rude', 'last'):
        log.add(camera, 'smoke', 'start')
    bot.finish()
    assert str(bot.said).count('烟雾') == 3 and 'is given up' in bot.events[-1]['detail']


def test_after_a_long_outage_the_newest_are_spelt_out(group, receiver, monkeypatch):
    monkeypatch.setattr(bots, 'MOST_SPELT_OUT', 2)
    log, bot = group('wecom', [503] * 100, language='en')
    for camera in 'abcde':
        log.add(camera, 'smoke', 'start')
    bot.finish()
    (later := group('wecom', language='en')[1]).finish()
    first, *lines = later.said[0][1].split('\n')
    assert '3 earlier events' in first and [line.split(' | ')[1] for line in lines] == ['d', 'e']


def test_both_languages_have_every_word():
    def keys(words):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in words.items()}

    assert keys(WORDS['en']) == keys(WORDS['zh'])
    assert {*ALARMS} <= WORDS['en']['events'].keys() and CONDITIONS.keys() == WORDS['en']['when'].keys()


@pytest.mark.parametrize(
    ('bot', 'words'),
    [(dict(kind='slack'), 'one of dingtalk'), (dict(secret='hunter2'), 'signs nothing'), (dict(url=None), 'given')],
)
def test_a_mistake_in_a_bot_is_named(bot, words):
    with pytest.raises(UserError, match=words) as caught:
        read_bots(dict(a=dict(kind='wecom', url='http://127.0.0.1:1/?key=hunter2') | bot))
    assert 'hunter2' not in str(caught.value)
