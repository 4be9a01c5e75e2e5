"""Work that may be slow, such as the disk's, kept away from the threads that judge."""

import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock


class Background:
    """Does jobs in their order. `load` is the bytes that those not yet done hold."""

    def __init__(self, name: str) -> None:
        self.load = 0
        self.busy_since: float | None = None
        self._lock = Lock()
        self._pool = ThreadPoolExecutor(1, name)

    def do(self, job: Callable[[], object], load: int = 0) -> None:
        with self._lock:
            self.load += load
        self._pool.submit(self._run, job, load)

    def wait(self) -> None:
        """Until the jobs given so far are done."""
        self._pool.submit(int).result()

    def _run(self, job: Callable[[], object], load: int) -> None:
        self.busy_since = time.monotonic()
        try:
            job()
        except Exception:  # the pool would keep it to itself
            traceback.print_exc()
        finally:
            self.busy_since = None
            with self._lock:
                self.load -= load
