"""Everything in a result that follows from its items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lexprobe.records import Items, Measure
from lexprobe.stats.intervals import Interval, ItemScores, intervals
from lexprobe.stats.metrics import mean


@dataclass(frozen=True)
class Summary:
    coverage: float
    metrics: dict[str, float | None]
    intervals: dict[str, Interval | None]
    breakdowns: dict[str, dict[str, float | None]]


def summarise(items: Items, measures: Mapping[str, Measure], headline: str) -> Summary:
    columns = {name: ItemScores.of(items, measure) for name, measure in measures.items()}
    return Summary(
        coverage=sum(items.answered) / max(len(items.ids), 1),
        metrics={name: column.value for name, column in columns.items()},
        intervals=dict(zip(columns, intervals(list(columns.values())), strict=True)),
        breakdowns={tag: breakdown(columns[headline], tag) for tag in sorted(items.tags)},
    )


def breakdown(column: ItemScores, tag: str) -> dict[str, float | None]:
    """The column's measure for each value of a tag."""
    parts = members(column.items.tags[tag])
    if column.measure.formula == "spearman":
        # A correlation is no mean of fixed scores: each part has to be ranked on its own.
        return {value: column.among(part).value for value, part in parts.items()}
    return {value: mean(column.scores[part][column.chosen[part]]) for value, part in parts.items()}


def members(values: Sequence[str]) -> dict[str, list[int]]:
    """The positions of each value, with the values in order of spelling."""
    positions = defaultdict(list)
    for position, value in enumerate(values):
        positions[value].append(position)
    return dict(sorted(positions.items()))
