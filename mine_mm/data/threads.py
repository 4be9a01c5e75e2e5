"""Overlapping work whose libraries let go of the interpreter's lock, in order and in constant memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import cv2

MOST_THREADS = 8  # each holds two pictures


def in_parallel[Item, Value](function: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """As `map`. However it ends, the calls that were handed out are finished first."""
    threads = min(max(cv2.getNumThreads(), 1), MOST_THREADS)
    waiting: deque[Future[Value]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) >= 2 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def one_ahead[Item](items: Iterable[Item]) -> Iterator[Item]:
    """The same items, which must not be None. Another thread makes the next while the caller works on one."""
    source = iter(items)
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, source, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, source, None)
            yield item
