"""Against a Mosquitto of the test's own, on loopback."""

import getpass
import json
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from mine_mm.errors import UserError
from mine_mm.monitor.delivery.mqtt import Mqtt
from mine_mm.monitor.delivery.settings import read_broker
from mine_mm.monitor.events import EventLog

PASSWORD = 'hunter2@#井'


class Broker:
    def __init__(self, until, folder, key, certificate):
        self.until = until
        with socket.create_server(('127.0.0.1', 0)) as first, socket.create_server(('127.0.0.1', 0)) as second:
            self.port, self.tls_port = first.getsockname()[1], second.getsockname()[1]
        subprocess.run(['mosquitto_passwd', '-b', '-c', folder / 'passwords', 'me', PASSWORD], check=True)
        self.file, self.url, self.clients = folder / 'mosquitto.conf', f'mqtt://me:{PASSWORD}@127.0.0.1:{self.port}', []
        self.file.write_text(
            f'user {getpass.getuser()}\npassword_file {folder}/passwords\nlistener {self.port} 127.0.0.1\n'
            f'listener {self.tls_port} 127.0.0.1\nkeyfile {key}\ncertfile {certificate}\n'
        )
        self.start()

    def start(self):
        def listens():
            with suppress(OSError), socket.create_connection(('127.0.0.1', self.tls_port)):
                return True

        self.process = subprocess.Popen(['mosquitto', '-c', self.file])
        self.until(listens)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def listen(self):
        """A list that gets each topic with its message."""
        heard, ready, client = [], [], Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set('me', PASSWORD)
        client.on_message = lambda _, __, message: heard.append((message.topic, message.payload.decode()))
        client.on_subscribe = lambda *_: ready.append(True)
        client.connect('127.0.0.1', self.port)
        client.subscribe('#', 1)
        client.loop_start()
        self.clients.append(client)
        self.until(lambda: ready)
        return heard


@pytest.fixture
def broker(until, tmp_path, own_certificate, monkeypatch):
    if not shutil.which('mosquitto'):
        pytest.skip('mosquitto is not installed')
    monkeypatch.setattr('mine_mm.monitor.delivery.outbox.PAUSES', (0.01,))
    yield (broker := Broker(until, tmp_path, *own_certificate))
    for client in broker.clients:
        client.disconnect()
    broker.kill()


def connected(folder, url):
    log, events = EventLog(folder, 0), []
    log.listeners += [mqtt := Mqtt(read_broker(url), log, lambda: {'皮带/1+': dict(alarms=[])}), events.append]
    return log, mqtt, events


def events_in(heard):
    return [json.loads(message) for topic, message in heard if topic.endswith('/events')]


def test_a_run_publishes_every_event_and_leaves_its_states_retained(until, broker, watch, film):
    def act(frame, t):
        frame[20:40, 20:40, 1] = 255
        return frame

    heard, run = broker.listen(), watch(dict(mqtt=f'{broker.url}/矿/east'), source=film(3, act))
    assert run.finished() == [('no_helmet', 'start', 2.0)]
    until(lambda: heard[-1:] == [('矿/east/status', 'offline')])
    assert events_in(heard) == run.events and ('矿/east/status', 'online') in heard
    later = broker.listen()
    until(lambda: len(later) == 2)
    state = json.dumps(dict(alarms=[dict(event='no_helmet')], faults=[]))
    assert dict(later) == {'矿/east/status': 'offline', '矿/east/cameras/belt': state}


def test_the_will_tells_of_a_process_that_is_killed(until, broker, tmp_path):
    code = (
        'import sys, pathlib; from mine_mm.monitor.delivery import mqtt, settings;'
        'mqtt.Mqtt(settings.read_broker(sys.argv[1]), mqtt.EventLog(pathlib.Path(sys.argv[2]), 0), dict); input()'
    )
    heard = broker.listen()
    with subprocess.Popen([sys.executable, '-c', code, broker.url, tmp_path], stdin=subprocess.PIPE) as process:
        until(lambda: heard)
        process.kill()
    until(lambda: len(heard) == 2)
    assert heard == [('mine-mm/status', 'online'), ('mine-mm/status', 'offline')]


def test_events_wait_for_a_broker_that_died_and_its_states_are_told_anew(until, broker, tmp_path):
    log, mqtt, events = connected(tmp_path, broker.url)
    until(lambda: len(mqtt._told) == 2)
    broker.kill()
    until(lambda: events)
    for camera in 'abc':
        log.add(camera, 'smoke', 'start')
    broker.start()
    heard = broker.listen()
    until(lambda: len(events) == 5)
    mqtt.finish()
    assert [(each['event'], each['state']) for each in events[::4]] == [
        ('mqtt_failed', 'start'),
        ('mqtt_failed', 'end'),
    ]
    until(lambda: events_in(heard) == events[1:4])
    assert 'mine-mm/cameras/皮带%2F1%2B' in dict(heard)


def test_a_broker_that_hangs_holds_nothing_up_and_loses_nothing(until, broker, tmp_path, monkeypatch):
    monkeypatch.setattr('mine_mm.monitor.delivery.mqtt.TIME_OUT', 0.1)
    heard, (log, mqtt, events) = broker.listen(), connected(tmp_path, broker.url)
    until(lambda: len(heard) == 2 and not mqtt.is_failing)
    psutil.Process(broker.process.pid).suspend()
    for camera in 'abc':
        log.add(camera, 'smoke', 'start')
    until(lambda: 'does not acknowledge' in str(events))
    psutil.Process(broker.process.pid).resume()
    until(
        lambda: 'c' in (cameras := ''.join(each['camera'] for each in events_in(heard))) and cameras in ('abc', 'aabc')
    )
    mqtt.finish()


@pytest.mark.parametrize('is_trusted', [True, False])
def test_a_brokers_certificate_is_verified(broker, tmp_path, own_certificate, monkeypatch, is_trusted):
    if is_trusted:
        monkeypatch.setenv('SSL_CERT_FILE', str(own_certificate[1]))
    log, mqtt, _ = connected(tmp_path, f'mqtts://me:{PASSWORD}@127.0.0.1:{broker.tls_port}')
    log.add('a', 'smoke', 'start')
    mqtt.finish()
    assert len(mqtt.waiting) == (not is_trusted)


def test_a_wrong_password_is_named_and_not_shown(until, broker, tmp_path):
    _, mqtt, events = connected(tmp_path, broker.url.replace('井', ''))
    until(lambda: events)
    mqtt.finish()
    assert events[0]['detail'] == f'mqtt://127.0.0.1:{broker.port}: Not authorized'


@pytest.mark.parametrize('topic', ['a/#', 'a/+/b', '%23', '$SYS'])
def test_a_topic_that_no_one_may_publish_to_is_refused(topic):
    with pytest.raises(UserError, match='without'):
        read_broker(f'mqtt://127.0.0.1:1/{topic}')
