"""What a run says to the person who started it. The full log goes to a file."""

from collections.abc import Iterable
from typing import Any, TypeVar

import rich.progress
from mmengine.dist import is_main_process
from rich.console import Console

Item = TypeVar('Item')

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: Any) -> None:
    if is_main_process():
        console.print(message)


def shows_bars() -> bool:
    return console.is_terminal and is_main_process()


def track(items: Iterable[Item], description: str) -> Iterable[Item]:
    return rich.progress.track(items, description, console=console, transient=True, disable=not shows_bars())


def spell_duration(seconds: float) -> str:
    if seconds < 90:
        return f'{seconds:.0f} s'
    return f'{seconds / 60:.0f} min' if seconds < 5400 else f'{seconds / 3600:.1f} h'
