"""Watching a site: what `mine-mm watch` does."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable

from mine_mm.apis.inferencer import open_model

from .events import EventLog
from .lanes import SharedModel
from .logins import Login
from .settings import Site
from .standing import StandingAlarms
from .watcher import Watcher
from .webhook import Webhook

TICK_SECONDS = 0.1
ENDING_SECONDS = 3.0


class Monitor:
    """Each model is opened once, whatever the number of cameras. Any thread, or a signal's handler, may set `stop`."""

    def __init__(self, site: Site) -> None:
        names = dict.fromkeys(name for camera in site.cameras for name in camera.models)
        models = {name: SharedModel(name, open_model(name)) for name in names}
        self.site = site
        self.log = EventLog(site.out, site.snapshot_megabytes)
        logins: dict[object, Login] = defaultdict(Login)
        self.watchers = [
            Watcher(camera, models, self.log, logins[camera.source.account or id(camera)]) for camera in site.cameras
        ]
        self.stop = threading.Event()

    def run(self, on_tick: Callable[[], None] = lambda: None) -> None:
        """Until `stop`, or until every source was a file and has ended."""
        webhook = self.site.webhook and Webhook(self.site.webhook, self.log)
        standing = StandingAlarms(self.site.out / 'standing')
        self.log.listeners += [standing, webhook] if webhook else [standing]
        self.log.add(None, 'watch', 'start')
        standing.resume(self.watchers)
        jobs = [self._supervise, *(watcher.read for watcher in self.watchers)]
        jobs += [lane.run for watcher in self.watchers if watcher.is_live for lane in watcher.lanes]
        threads = [threading.Thread(target=job, args=[self.stop], daemon=True) for job in jobs]
        try:
            for thread in threads:
                thread.start()
            while not (self.stop.is_set() or all(watcher.is_done for watcher in self.watchers)):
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
            if webhook:
                webhook.finish()

    def _supervise(self, stop: threading.Event) -> None:
        """In a thread of its own, so that a stuck terminal hides no fault."""
        while not stop.wait(TICK_SECONDS):
            for watcher in self.watchers:
                watcher.supervise()
            self.log.retry()
