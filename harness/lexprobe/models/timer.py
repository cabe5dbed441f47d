"""Timing a method as if nothing had been cached."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from lexprobe.models.requests import In, Out, Request


class Timer:
    """A stopwatch that also notes which inputs the cache supplied."""

    def __init__(self) -> None:
        self._began = perf_counter()
        self._computed: dict[Request[Any, Any], set[Any]] = defaultdict(set)
        self._cached: dict[Request[Any, Any], dict[Any, None]] = defaultdict(dict)

    @property
    def used_cache(self) -> bool:
        return any(self._cached.values())

    @contextmanager
    def paused(self) -> Iterator[None]:
        began, elapsed = self._began, perf_counter()
        yield
        self._began = began + perf_counter() - elapsed

    def note(self, request: Request[In, Out], cached: Iterable[In], computed: Iterable[In]) -> None:
        """What was computed earlier in this same timing has been counted already."""
        self._computed[request].update(computed)
        self._cached[request] |= dict.fromkeys(each for each in cached if each not in self._computed[request])

    def seconds(self, per_input: Callable[[Request[Any, Any], list[Any]], float]) -> float:
        """The time so far, plus what the cached inputs would have taken."""
        total = perf_counter() - self._began
        for request, cached in self._cached.items():
            if cached:
                total += len(cached) * per_input(request, list(cached))
        return total
