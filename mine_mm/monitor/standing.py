"""The alarms that are on and the lines' counts, so that a restart forgets none, and leaves no alarm without an end."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .events import Event
from .lanes import RULE_GONE
from .rule_settings import ALARMS
from .shelf import Shelf
from .watcher import Watcher


def _name(camera: str, kind: str, facts: Mapping[str, Any]) -> str:
    own = [facts.get('rule'), facts.get('line')]
    return hashlib.sha256(ascii([camera, kind, facts.get('zone'), *own * any(own)]).encode()).hexdigest()[:32]


class StandingAlarms:
    """Listens to the log. A file's alarms and counts end with the file, and are not kept."""

    def __init__(self, folder: Path) -> None:
        self._shelf = Shelf(folder)

    def __call__(self, event: Event) -> None:
        if event['event'] in (*ALARMS, 'counts') and 'seconds' not in event:
            name = _name(event['camera'], event['event'], event)
            if event['state'] == 'end':
                self._shelf.remove(name)
            elif event['state'] == 'start' or 'counts' in event:
                self._shelf.put(name, event)

    def resume(self, watchers: Iterable[Watcher]) -> None:
        """Start each alarm again. It then ends as any other does, once its cause is seen to be gone.

        One whose camera no longer has that rule ends at once.
        """
        standing = self._shelf.events()
        for watcher in filter(lambda watcher: watcher.is_live, watchers):
            for rule in (rule for lane in watcher.lanes for rule in lane.rules):
                kind, facts = rule.settings.event, rule.settings.facts
                if event := standing.pop(_name(watcher.camera.name, kind, facts), None):
                    rule.resume(event)
                    facts |= {key: event.get(key) for key in ('detections', 'snapshot', 'clean', 'clip')}
                    watcher.status.set(kind, rule.is_on, **facts, since=event.get('since', event['time']))
            for event in standing.values():
                if (event['camera'], event['state']) == (watcher.camera.name, 'start'):
                    facts = {key: event.get(key) for key in ('rule', 'zone', 'line')}
                    watcher.status.tell(event['event'], 'end', **facts, detail=RULE_GONE)
