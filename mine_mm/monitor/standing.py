"""The alarms that are on, so that a restart neither forgets one nor leaves it without an end."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from .events import Event
from .settings import RULES
from .shelf import Shelf
from .watcher import Watcher


def _name(camera: str, kind: str, zone: str | None) -> str:
    return hashlib.sha256(ascii([camera, kind, zone]).encode()).hexdigest()[:32]


class StandingAlarms:
    """Listens to the log. A file's alarms end with the file, and are not kept."""

    def __init__(self, folder: Path) -> None:
        self._shelf = Shelf(folder)

    def __call__(self, event: Event) -> None:
        if event['event'] in RULES and 'seconds' not in event:
            name = _name(event['camera'], event['event'], event.get('zone'))
            self._shelf.put(name, event) if event['state'] == 'start' else self._shelf.remove(name)

    def resume(self, watchers: Iterable[Watcher]) -> None:
        """Start each again. It then ends as any other does, once its cause is seen to be gone."""
        standing = self._shelf.events()
        for watcher in filter(lambda watcher: watcher.is_live, watchers):
            for rule in (rule for lane in watcher.lanes for rule in lane.rules):
                if event := standing.get(_name(watcher.camera.name, rule.kind, rule.zone)):
                    rule.alarm.is_on = True
                    facts = {key: event.get(key) for key in ('zone', 'detections', 'snapshot')}
                    watcher.status.set(rule.kind, True, **facts, since=event.get('since', event['time']))
