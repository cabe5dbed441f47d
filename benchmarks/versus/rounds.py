"""Timing a job's sides in turn, each in a process of its own so that its peak memory is its own."""

import gc
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context
from time import perf_counter, process_time
from typing import Any

from benchmarks.versus.job import Job, Side

_work: Callable[[], Any] | None = None
"""In a side's process, what it has prepared."""


@dataclass(frozen=True)
class Lap:
    seconds: float
    peak_bytes: int
    answers: Any


@dataclass(frozen=True)
class Race:
    size: int
    laps: dict[str, list[Lap]]
    """By side, then by round."""
    failures: dict[str, str]


def races(
    job: Job, sides: Sequence[Side], model: str, rounds: dict[int, int], *, cpu_time: bool
) -> Iterator[Race]:
    """A race at each size in `rounds`, the smallest first, since a process's peak memory only rises."""
    with ExitStack() as stack:
        processes = {side: stack.enter_context(own_process()) for side in sides}
        for size in sorted(rounds):
            inputs = job.inputs(model, size)
            race = Race(size, {side.name: [] for side in sides}, {})
            for number in range(rounds[size]):
                running = [side for side in sides if side.name not in race.failures]
                # All prepare at once, and none is timed until all are idle.
                preparing = {side: processes[side].submit(_prepare, side, model, inputs) for side in running}
                errors = {side: future.exception() for side, future in preparing.items()}
                for side in reversed(running) if number % 2 else running:
                    error = errors[side]
                    if not error and not (
                        error := (lap := processes[side].submit(_lap, cpu_time)).exception()
                    ):
                        race.laps[side.name].append(lap.result())
                    else:
                        race.failures[side.name] = f"{type(error).__name__}: {error}".partition("\n")[0]
            yield race


def own_process() -> ProcessPoolExecutor:
    # A spawned process would inherit this one's peak memory.
    return ProcessPoolExecutor(1, get_context("forkserver"))


def _prepare(side: Side, model: str, inputs: Any) -> None:
    global _work
    _work = None
    gc.collect()
    _work = side.prepare(model, inputs)
    gc.collect()


def _lap(cpu_time: bool) -> Lap:
    assert _work
    clock = _processor_seconds if cpu_time else perf_counter
    began = clock()
    answers = _work()
    seconds = clock() - began
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Lap(seconds, peak * (1 if sys.platform == "darwin" else 1024), answers)


def _processor_seconds() -> float:
    return process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
