"""Progress bars and notices. Both go to standard error, so that standard output can be piped."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_console = Console(stderr=True, markup=False, highlight=False, emoji=False)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeRemainingColumn(),
    console=_console,
    transient=True,
)
"""One display for all, since on a cluster several models advance at once."""
_changing = threading.Lock()


def notice(message: str) -> None:
    _console.print(message, soft_wrap=True)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar on a terminal; the yielded function advances it."""
    with _changing:
        task = _bars.add_task(label, total=total)
        if _console.is_terminal or _console.is_jupyter:
            _bars.start()
    try:
        yield lambda steps: _bars.advance(task, steps)
    finally:
        with _changing:
            _bars.remove_task(task)
            if not _bars.tasks and _bars.live.is_started:
                _bars.stop()
