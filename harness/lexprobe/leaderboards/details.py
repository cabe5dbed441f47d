"""What a page shows of results beyond their rank: breakdowns, errors, layers and provenance."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from lexprobe.records import Items, Result
from lexprobe.rendering.numbers import MOST_PARTS, in_order, metric_label, percent
from lexprobe.rendering.plots import layer_plot
from lexprobe.rendering.tables import Cell, Estimate, Table


@dataclass(frozen=True)
class Details:
    breakdowns: list[Table]
    errors: Table
    provenance: Table

    @classmethod
    def of(cls, results: Sequence[Result], items: Sequence[Items] = ()) -> "Details":
        """For one task's results. With their items, the breakdowns count each part."""
        several = len({result.submission for result in results}) > 1
        named = {f"{result.submission}: " * several + result.method: result for result in results}
        tags = dict.fromkeys(tag for result in results for tag in result.breakdowns)
        breakdowns = [_breakdown(named, tag, items) for tag in tags]
        shown = [table for table in breakdowns if 1 < len(table.rows) <= MOST_PARTS]
        return cls(sorted(shown, key=lambda table: len(table.rows)), _errors(named), _provenance(named))


def layer_plots(results: Sequence[Result]) -> list[Markup]:
    """A plot per metric, with a line per submission whose layer was chosen."""
    layers = {result.submission: result.layers for result in results if result.layers}
    metrics = dict.fromkeys(name for own in layers.values() for scores in own.values() for name in scores)
    plots = [
        layer_plot(
            {who: {n: s.get(name) for n, s in own.items()} for who, own in layers.items()}, metric_label(name)
        )
        for name in metrics
    ]
    return [plot for plot in plots if plot]


def _breakdown(results: Mapping[str, Result], tag: str, items: Sequence[Items]) -> Table:
    columns = {name: result.breakdowns[tag] for name, result in results.items() if tag in result.breakdowns}
    values = {value for column in columns.values() for value, score in column.items() if score is not None}
    counts = [Counter(own.tags[tag]) for own in items if tag in own.tags]
    # A tag such as "gold tokens" divides the items differently for each model.
    counted = bool(counts) and all(own == counts[0] for own in counts)
    rows: list[list[Cell]] = [
        [value, *([f"{counts[0][value]:,}"] if counted else [])]
        + [Estimate(percent(column.get(value)), column.get(value)) for column in columns.values()]
        for value in in_order(values)
    ]
    headline = metric_label(next(iter(results.values())).headline)
    return Table([tag, *["Items"] * counted, *columns], rows, title=f"{headline} by {tag}")


def _errors(results: Mapping[str, Result]) -> Table:
    rows = [
        [
            name,
            ", ".join(f"{word} ({percent(share, 0)}%)" for word, share in analysis.fit_anything.items()),
            analysis.commonest_first or "",
            percent(analysis.commonest_first_share),
            percent(analysis.term_first_share),
        ]
        for name, result in results.items()
        if (analysis := result.analysis)
    ]
    header = ["Run", "Most often in the top 15", "Most often first", "Its share", "The term itself first"]
    return Table(header, rows, text_columns=3, title="Answers that fit anything")


def _provenance(results: Mapping[str, Result]) -> Table:
    """Each value once, with the runs that have it unless all do."""
    holders: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, result in results.items():
        fields = result.provenance.model_dump() | result.model_dump(
            include={"throughput", "gold_in_training"}
        )
        for field, value in fields.items():
            if value not in (None, "", {}):
                holders[field.replace("_", " ")][_written(value)].append(name)
    rows = [
        [field, value, "all" if len(names) == len(results) else ", ".join(names)]
        for field, values in holders.items()
        for value, names in values.items()
    ]
    return Table(["Field", "Value", "Runs"], rows, text_columns=3, title="Provenance")


def _written(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {json.dumps(own, ensure_ascii=False)}" for key, own in value.items())
    return str(value)
