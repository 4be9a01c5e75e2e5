"""Keeping a long run's memory flat."""

import ctypes
import platform
import threading

TRIM_SECONDS = 5.0


def keep_trimming(stop: threading.Event) -> None:
    """glibc keeps the most that each thread ever held. This hands the free pages back, and changes no setting."""
    if platform.libc_ver()[0] == 'glibc':
        libc = ctypes.CDLL(None)
        while not stop.wait(TRIM_SECONDS):
            libc.malloc_trim(0)
