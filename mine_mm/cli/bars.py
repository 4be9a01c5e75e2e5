"""Progress bars for the commands that load no toolbox. They are drawn on a terminal's standard error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import Progress as Bars

from mine_mm.data.records import Progress


@contextmanager
def counting(title: str) -> Iterator[tuple[Progress, Callable[[int | None], None]]]:
    """A wrapper that gives a sequence a bar, and a function that advances the bar `title` towards a total."""
    console = Console(stderr=True)
    with Bars(console=console, transient=True, disable=not console.is_terminal) as bars:
        main = bars.add_task(title, total=None, visible=False)

        def track(items: Any, description: str) -> Iterable[Any]:
            return bars.track(items, description=description)

        yield track, lambda total: bars.update(main, advance=1, total=total, visible=True)
