"""Overlapping work whose libraries let go of the interpreter's lock, in order and in constant memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import cv2

MOST_THREADS = 8  # each holds two pictures


def cores() -> int:
    return max(cv2.getNumThreads(), 1)


def in_parallel[Item, Value](
    function: Callable[[Item], Value],
    items: Iterable[Item],
    threads: int | None = None,
    on_start: Callable[[], None] | None = None,
) -> Iterator[Value]:
    """As `map`. However it ends, the calls that were handed out are finished first. Each thread calls `on_start`."""
    threads = threads or min(cores(), MOST_THREADS)
    source, waiting = iter(items), deque[Future[Value]]()
    with ThreadPoolExecutor(threads, initializer=on_start) as pool:
        while True:
            try:
                item = next(source)
            except Exception as end:  # the values of earlier items come before a later one's failure
                yield from (future.result() for future in waiting)
                if isinstance(end, StopIteration):
                    return
                raise
            waiting.append(pool.submit(function, item))
            if len(waiting) >= 2 * threads:
                yield waiting.popleft().result()


def one_ahead[Item](items: Iterable[Item]) -> Iterator[Item]:
    """The same items, which must not be None. Another thread makes the next while the caller works on one."""
    source = iter(items)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, source, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, source, None)
            yield item
