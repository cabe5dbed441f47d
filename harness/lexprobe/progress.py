"""What reaches the terminal. Bars and notices go to standard error, so that standard output can be piped."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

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


def without_controls(text: str) -> str:
    """With a space for each code that would steer a terminal, or that UTF-8 can't hold. Line feeds stay."""
    return _CONTROLS.sub(" ", text)


def notice(message: str) -> None:
    _console.print(without_controls(message), soft_wrap=True)


def print_output(text: str) -> None:
    """Print to standard output. A reader that stops early, such as `head`, is no error."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits.


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar on a terminal; the yielded function advances it."""
    with _changing:
        task = _bars.add_task(without_controls(label), total=total)
        if _console.is_terminal or _console.is_jupyter:
            _bars.start()
    try:
        yield lambda steps: _bars.advance(task, steps)
    finally:
        with _changing:
            _bars.remove_task(task)
            if not _bars.tasks and _bars.live.is_started:
                _bars.stop()
