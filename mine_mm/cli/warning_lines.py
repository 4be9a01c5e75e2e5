"""Warnings as a user reads them."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Each is one line, without the place in the source."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: print(f'Warning: {message}', file=sys.stderr)
        yield
