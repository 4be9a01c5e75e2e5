"""`/health`, and `/metrics` for Prometheus."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from mine_mm.data.records import printable

from ..events import Event
from ..health import camera_health
from ..monitor import Monitor

COUNTERS = dict(
    events=('Events of this run.', ['camera', 'event', 'state']),
    model_passes=('Runs of a network.', ['camera']),
    crossings=("A line's count.", ['camera', 'rule', 'line', 'direction']),
)
GAUGES = dict(
    healthy=('1 while /health answers 200.', []),
    camera_healthy=('1 while the camera is judged and has no fault.', ['camera']),
    camera_faults=('Faults that are on.', ['camera']),
    frames_per_second=("The rate of the camera's slowest model.", ['camera']),
    lag_seconds=("The longest from a frame's arrival to its verdict, lately.", ['camera']),
    alarm=('1 while the alarm is on.', ['camera', 'rule', 'zone']),
    objects=('What the rule counts now.', ['camera', 'rule', 'zone']),
    share_ratio=("The share of the rule's class.", ['camera', 'rule', 'zone']),
    outbox_events=('Events that wait for a receiver.', ['receiver']),
)


def _is_well(camera: dict[str, Any]) -> bool:
    return not camera['faults'] and camera['state'] not in ('connecting', 'not judged')


class Metrics:
    """Listens to the log. An alarm is no illness: `healthy` tells whether one would be raised and delivered."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self._events: Counter[tuple[str, ...]] = Counter()
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def __call__(self, event: Event) -> None:
        self._events[event['camera'] or '', event['event'], event['state']] += 1

    def faults(self) -> list[dict[str, Any]]:
        """Those of no camera."""
        failing = [
            dict(event=f'{each.kind}_failed', receiver=each.name) for each in self.monitor.outboxes if each.is_failing
        ]
        return [*failing, dict(event='disk_failed', detail=fault)] if (fault := self.monitor.log.fault) else failing

    def health(self) -> dict[str, Any]:
        cameras, faults = {each.camera.name: camera_health(each) for each in self.monitor.watchers}, self.faults()
        return dict(healthy=not faults and all(map(_is_well, cameras.values())), faults=faults, cameras=cameras)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        kinds = (CounterMetricFamily, COUNTERS), (GaugeMetricFamily, GAUGES)
        families: dict[str, Any] = {
            name: kind(f'mine_mm_{name}', about, labels=labels)
            for kind, each in kinds
            for name, (about, labels) in each.items()
        }
        for name, labels, value in self._samples():
            if value is not None:
                families[name].add_metric([printable(label or '') for label in labels], value)
        yield from families.values()

    def _samples(self) -> Iterator[tuple[str, Any, float | None]]:
        yield 'healthy', [], (health := self.health())['healthy']
        yield from (('events', labels, count) for labels, count in self._events.copy().items())
        for outbox in self.monitor.outboxes:
            yield 'outbox_events', [f'{outbox.kind} {outbox.name or ""}'.strip()], len(outbox.waiting)
        for watcher, (name, camera) in zip(self.monitor.watchers, health['cameras'].items(), strict=True):
            yield 'camera_healthy', [name], _is_well(camera)
            yield 'camera_faults', [name], len(camera['faults'])
            yield 'frames_per_second', [name], camera['rate']
            yield 'lag_seconds', [name], camera['lag']
            yield 'model_passes', [name], sum(lane.passes for lane in watcher.lanes)
            for rule in (rule for lane in watcher.lanes for rule in lane.rules):
                labels, reading = [name, rule.settings.title, rule.settings.zone], rule.reading
                yield 'alarm', labels, None if rule.settings.line else rule.is_on
                yield 'objects', labels, reading.get('count')
                yield 'share_ratio', labels, reading.get('share')
                for direction, count in reading.get('counts', {}).items():
                    yield 'crossings', [*labels[:2], rule.settings.line, direction], count
