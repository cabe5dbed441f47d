"""How figures and their names are written in tables."""

from collections.abc import Iterable
from typing import Protocol

from lexprobe.records import Result
from lexprobe.scoring.task import TaskSpec

UNDEFINED = "–"
MOST_PARTS = 100
"""A tag with more values than this is not broken down."""
_LABELS = {"map": "MAP", "mrr": "MRR", "r-precision": "R-prec", "spearman": "Spearman", "wordnet": "WordNet"}


def percent(value: float | None, places: int = 1) -> str:
    return UNDEFINED if value is None else f"{100 * value:z.{places}f}"


def signed(value: float | None) -> str:
    return UNDEFINED if value is None else f"{100 * value:+z.1f}"


def bounds(interval: tuple[float, float] | None) -> str:
    return UNDEFINED if interval is None else f"[{percent(interval[0])}, {percent(interval[1])}]"


def p_value(p: float | None) -> str:
    return UNDEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def rate(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def metric_label(name: str) -> str:
    if name in _LABELS:
        return _LABELS[name]
    return " ".join(_LABELS.get(part, part.replace("p@", "P@")) for part in name.split("-"))


def shown_metrics(result: Result, spec: TaskSpec | None) -> list[str]:
    """The metrics that a task's table shows, with the headline first."""
    names = (spec.columns or spec.measures) if spec else result.metrics
    return list(dict.fromkeys([result.headline, *names]))


def in_order(values: Iterable[str]) -> list[str]:
    """A tag's values by spelling, except that bands run high, middle, low."""
    return sorted(values, key=lambda value: (value == "low", value))


class Extent(Protocol):
    """Which of a task's items were scored."""

    @property
    def items(self) -> int: ...
    @property
    def split(self) -> str: ...
    @property
    def limit(self) -> int | None: ...


def extent(run: Extent) -> str:
    split = f", {run.split} split" * (run.split != "test")
    return f"{run.items:,} item{'s' * (run.items != 1)}{split}" + ", cut by --limit" * bool(run.limit)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
