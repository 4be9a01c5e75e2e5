"""What a run says to the person who started it. The full log goes to a file."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from rich.console import Console
from rich.progress import Progress

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
bars = Progress(console=console, transient=True)


def is_main_process() -> bool:
    if 'torch' not in sys.modules:  # then there are no others, and asking would import it
        return True
    from mmengine import dist

    return dist.is_main_process()


def say(message: Any) -> None:
    if is_main_process():
        console.print(message)


@contextmanager
def showing_bars() -> Iterator[None]:
    """Draw `bars` while the block runs, on a terminal. However it ends, the cursor comes back."""
    with bars if console.is_terminal and is_main_process() and not bars.live.is_started else nullcontext():
        yield


@contextmanager
def without_logged_warnings() -> Iterator[None]:
    """For a call in which a library logs warnings though nothing is wrong."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def track[Item](items: Iterable[Item], description: str) -> Iterator[Item]:
    task = bars.add_task(description)
    with showing_bars():
        yield from bars.track(items, task_id=task)
        bars.remove_task(task)


def spell_duration(seconds: float) -> str:
    if seconds < 90:
        return f'{seconds:.0f} s'
    return f'{seconds / 60:.0f} min' if seconds < 5400 else f'{seconds / 3600:.1f} h'
