"""Events and each camera's state, to an MQTT broker."""

import re
import threading
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion

from ..addresses import Address
from ..events import EventLog, as_json
from .outbox import TIME_OUT, Outbox

KEEP_ALIVE = 15  # seconds; the broker sends the will after one and a half of these in silence
PORTS = dict(mqtt=1883, mqtts=8883)


def _level(name: str) -> str:
    """A name as one level of a topic."""
    return ''.join(
        quote(each, safe='', errors='replace') if re.match('[/+#%]', each) or not each.isprintable() else each
        for each in name
    )


class Mqtt(Outbox):
    """All goes at QoS 1, and an event leaves the outbox once the broker has acknowledged it.

    `states` gives what is on at each camera.
    """

    kind = 'mqtt'

    def __init__(self, address: Address, log: EventLog, states: Callable[[], dict[str, Any]]) -> None:
        url = urlsplit(address.url)
        self.topic, self._states = unquote(url.path).strip('/') or 'mine-mm', states
        self._told: dict[str, bytes] = {}  # what the broker retains, as far as this connection knows
        self._unanswered: MQTTMessageInfo | None = None
        self._answered = threading.Event()
        self._trouble: str | None = 'The broker does not answer'
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if url.username:
            client.username_pw_set(unquote(url.username), url.password and unquote(url.password))
        if url.scheme == 'mqtts':
            client.tls_set()
        client.will_set(f'{self.topic}/status', 'offline', 1, retain=True)
        client.reconnect_delay_set(1, 10)
        client.on_connect = lambda _, __, ___, reason, ____: self._connected(str(reason) if reason.is_failure else None)
        client.on_disconnect = lambda *_: self._connected(self._trouble or 'The connection was lost')
        client.on_connect_fail = lambda *_: self._connected('It cannot be reached, or its certificate is not trusted')
        client.connect_async(str(url.hostname), url.port or PORTS[url.scheme], KEEP_ALIVE)
        super().__init__(address, log)
        client.loop_start()

    def _connected(self, trouble: str | None) -> None:
        self._trouble, self._told = trouble, {}
        self._answered.set()
        self._wake.set()

    def deliver(self) -> str | None:
        self._answered.wait(TIME_OUT)
        told, retained = self._told, {f'cameras/{_level(name)}': as_json(on) for name, on in self._states().items()}
        for topic, payload in (retained | dict(status=b'online')).items():
            if told.get(topic) != payload and (trouble := self._publish(topic, payload, retain=True)):
                return trouble
            told[topic] = payload
        for name, event in self.in_turn():
            if trouble := self._publish('events', as_json(event), retain=False):
                return trouble
            self.waiting.remove(name)
        return self._trouble

    def _publish(self, topic: str, payload: bytes, *, retain: bool) -> str | None:
        """paho keeps an unanswered message and sends it again itself, so no other is piled on it."""
        if not self._trouble and self._is_answered():
            self._unanswered = self._client.publish(f'{self.topic}/{topic}', payload, 1, retain)
            if self._is_answered():
                return None
        return self._trouble or 'The broker does not acknowledge'

    def _is_answered(self) -> bool:
        try:
            if self._unanswered:
                self._unanswered.wait_for_publish(TIME_OUT)
            return not self._unanswered or self._unanswered.is_published()
        except RuntimeError:  # the connection was lost just before
            self._unanswered = None
            return False

    def finish(self) -> None:
        super().finish()
        self._publish('status', b'offline', retain=True)  # a clean parting withdraws the will
        self._client.disconnect()
        self._client.loop_stop()
