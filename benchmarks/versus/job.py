"""What a job declares. Each module named in `__main__.JOBS` has one, as `JOB`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

BERT = "google-bert/bert-base-uncased"


class Agreement(NamedTuple):
    holds: bool
    evidence: str
    """For the table: "same top 5 on 100.0%"."""


@dataclass(frozen=True)
class Side:
    """One way to do a job. It has a process to itself, so its functions must be a module's own."""

    name: str
    prepare: Callable[[str, Any], Callable[[], Any]]
    """From a model's name and the inputs to the work that is timed, which returns its answers.

    It is called before each round, untimed: it loads, warms up, and leaves nothing of the last round cached.
    """
    extra: bool = False
    """Listed for interest, on request: not the peer that the target is set against."""
    approximate: bool = False
    """Its answers may differ."""


@dataclass(frozen=True)
class Job:
    unit: str
    usual: int
    """The usual size, in units."""
    inputs: Callable[[str, int], Any]
    """From a model's name and a size to what every side is given."""
    sides: Sequence[Side]
    """lexprobe's comes first."""
    agreement: Callable[[Any, Any], Agreement] | None
    """Of lexprobe's answers with another side's. None where the sides do different things."""
    target: float | None = None
    models: Sequence[str] = (BERT,)
    """Empty if it needs none."""
    scales: bool = True
    """Whether it has a size above the usual one."""
    operations: Callable[[Any], float] | None = None
    """From lexprobe's answers to the floating-point operations of the matrix products behind them."""


def spread(values: Sequence[T], count: int) -> list[T]:
    """Evenly spaced values, since a sorted list's first ones are all alike."""
    if count > len(values):
        raise SystemExit(f"error: this job has {len(values):,} inputs, not {count:,}. Lower --size.")
    return [values[index * len(values) // count] for index in range(count)]
