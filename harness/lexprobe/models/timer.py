"""Timing a method as if nothing had been cached."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from lexprobe.models.backend import Backend
from lexprobe.models.requests import Request


class Timer:
    """A stopwatch that also notes what the cache supplied."""

    def __init__(self) -> None:
        self._began = perf_counter()
        self._computed: set[bytes] = set()
        self._cached: dict[Request[Any, Any], dict[bytes, Any]] = {}

    @property
    def sampled(self) -> bool:
        return any(self._cached.values())

    @contextmanager
    def paused(self) -> Iterator[None]:
        began = perf_counter()
        yield
        self._began += perf_counter() - began

    def note(self, request: Request[Any, Any], cached: dict[bytes, Any], computed: Sequence[bytes]) -> None:
        """What this same method computed earlier has been timed already."""
        self._computed.update(computed)
        earlier = {key: each for key, each in cached.items() if key not in self._computed}
        self._cached.setdefault(request, {}).update(earlier)

    def seconds(self, backend: Backend) -> float:
        """The time so far, plus that of the cached inputs, from an even sample of them that is run again."""
        total = perf_counter() - self._began
        for request, cached in self._cached.items():
            if inputs := list(cached.values()):
                backend.start()
                sample = inputs[:: -(-len(inputs) // max(1, request.chunk // 2))]
                began = perf_counter()
                list(backend.run([request.call(sample)]))
                total += (perf_counter() - began) * len(inputs) / len(sample) / backend.width
        return total
