"""Everything in a result that follows from its items."""

from collections.abc import Mapping
from dataclasses import dataclass

from lexprobe.records import Items, Measure
from lexprobe.stats.intervals import Interval, interval
from lexprobe.stats.scores import ItemArrays, ItemScores


@dataclass(frozen=True)
class Summary:
    coverage: float
    metrics: dict[str, float | None]
    intervals: dict[str, Interval | None]
    breakdowns: dict[str, dict[str, float | None]]

    @classmethod
    def of(cls, metrics: Mapping[str, ItemScores], headline: str) -> "Summary":
        arrays = metrics[headline].arrays
        return cls(
            coverage=sum(arrays.items.answered) / max(len(arrays.items.ids), 1),
            metrics={name: scores.value for name, scores in metrics.items()},
            intervals={name: interval(scores) for name, scores in metrics.items()},
            breakdowns={
                tag: {value: metrics[headline].value_among(part) for value, part in labels.parts.items()}
                for tag, labels in arrays.tags.items()
            },
        )


def summarise(items: Items, measures: Mapping[str, Measure], headline: str) -> Summary:
    return Summary.of(score_items(items, measures), headline)


def score_items(items: Items, measures: Mapping[str, Measure]) -> dict[str, ItemScores]:
    arrays = ItemArrays(items)
    return {name: arrays.scores(measure) for name, measure in measures.items()}
