"""Doing a row's work in another process, so that its crash or its want of memory ends that row alone."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from mine_mm.errors import UserError


def _start() -> None:
    """End with the parent, or a killed benchmark would leave a training that holds its folder."""

    def wait() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    multiprocessing.set_start_method(None, force=True)  # mmengine picks the loaders' own
    threading.Thread(target=wait, daemon=True).start()


class Worker:
    """One process, which starts when it is first needed and again after it dies."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def run[Value](self, job: Callable[..., Value], *args: Any, **kwargs: Any) -> Value:
        """Whatever goes wrong in the job is a `UserError`."""
        self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context('spawn'), _start)
        try:
            return self._pool.submit(job, *args, **kwargs).result()
        except UserError:
            raise
        except BrokenProcessPool:
            self.close()
            raise UserError(
                'Its process died, as one does that runs out of memory. Try a smaller --batch-size.'
            ) from None
        except Exception as error:  # a user's config can raise anything
            raise UserError(f'{type(error).__name__}: {error}') from error

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None
