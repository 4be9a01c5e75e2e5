"""Watching a site: what `mine-mm watch` does."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from mine_mm.apis.inferencer import open_model

from .delivery.bots import Bot
from .delivery.outbox import Outbox
from .delivery.webhook import Webhook
from .events import EventLog
from .health import what_is_on
from .lanes import SharedModel
from .logins import Login
from .memory import keep_trimming
from .settings import Site
from .standing import StandingAlarms
from .watcher import Watcher

TICK_SECONDS = 0.1
ENDING_SECONDS = 3.0


class Monitor:
    """Each model is opened once, whatever the number of cameras. Any thread, or a signal's handler, may set `stop`.

    While it `is_served` on a page, a model may wait for a rule to be drawn, and files that have ended can be looked at.
    """

    def __init__(self, site: Site, *, is_served: bool = False) -> None:
        cameras = Counter(name for camera in site.cameras for name in camera.models)
        configs = {name: config for camera in site.cameras for name, config in camera.configs.items()}
        models = {
            name: SharedModel(name, open_model(name, config=configs.get(name), device=site.device), count)
            for name, count in cameras.items()
        }
        self.site, self.models, self.is_served = site, models, is_served
        self.log = EventLog(site.out, site.snapshot_megabytes)
        logins: dict[object, Login] = defaultdict(Login)
        self.watchers = [
            Watcher(camera, models, self.log, logins[camera.source.account or id(camera)], may_draw=is_served)
            for camera in site.cameras
        ]
        self.outboxes: list[Outbox] = []
        self.stop = threading.Event()

    def run(self, on_tick: Callable[[], None] = lambda: None) -> None:
        """Until `stop`, or until every source was a file and has ended."""
        self.outboxes = list(self._open_outboxes())
        standing = StandingAlarms(self.site.out / 'standing')
        self.log.listeners += [standing, *self.outboxes]
        self.log.add(None, 'watch', 'start')
        standing.resume(self.watchers)
        jobs = [self._supervise, keep_trimming, *(watcher.read for watcher in self.watchers)]
        jobs += [lane.run for watcher in self.watchers if watcher.is_live for lane in watcher.lanes]
        threads = [threading.Thread(target=job, args=[self.stop], daemon=True) for job in jobs]
        try:
            for thread in threads:
                thread.start()
            while not (self.stop.is_set() or (all(each.is_done for each in self.watchers) and not self.is_served)):
                time.sleep(TICK_SECONDS)  # `stop.wait` takes a lock that a signal's handler would wait for
                on_tick()
        finally:
            self.stop.set()
            deadline = time.monotonic() + ENDING_SECONDS  # a read from a dead camera is not waited for
            for thread in threads:
                thread.join(max(deadline - time.monotonic(), 0))
            for watcher in self.watchers:
                watcher.recorder.deliver(is_last=True)
            self.log.evidence.clips.wait()
            self.log.add(None, 'watch', 'end')
            self.log.wait()
            for outbox in self.outboxes:
                outbox.begin_ending()
            for outbox in self.outboxes:
                outbox.finish()

    def _open_outboxes(self) -> Iterator[Outbox]:
        if self.site.mqtt:
            from .delivery.mqtt import Mqtt  # paho, which other sites do without

            yield Mqtt(self.site.mqtt, self.log, lambda: {each.camera.name: what_is_on(each) for each in self.watchers})
        if self.site.webhook:
            yield Webhook(self.site.webhook, self.log)
        yield from (Bot(bot, self.log) for bot in self.site.bots)

    def _supervise(self, stop: threading.Event) -> None:
        """In a thread of its own, so that a stuck terminal hides no fault."""
        while not stop.wait(TICK_SECONDS):
            for watcher in self.watchers:
                watcher.supervise()
            self.log.retry()
