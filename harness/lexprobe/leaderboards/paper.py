"""The tables of Hanna and Mareček 2021, with the published figures beside ours."""

from collections.abc import Mapping, Sequence

from lexprobe.records import FLOORS, Result
from lexprobe.rendering.numbers import metric_label, percent
from lexprobe.rendering.tables import Table, as_text, wrapped
from lexprobe.scoring.task import Published, TaskSpec

TWO_HYPONYMS = ("so-is", "either-or", "so-is-found", "either-or-found")
_TABLES = {
    # title: the task, whether its methods name a second hyponym (None: all methods), and decimal places
    "Battig, one hyponym": ("battig", False, 1),
    "Battig, two hyponyms": ("battig", True, 1),
    "SemEval-2018 Task 9, 1A": ("semeval-1a", None, 2),
}


def paper_tables(results: Sequence[Result], tasks: Mapping[str, TaskSpec]) -> str:
    """The two Battig tables and the SemEval table, or those of them that there are results for."""
    blocks = []
    for title, (task, two, places) in _TABLES.items():
        if rows := [r for r in results if r.task == task and two in (None, r.method in TWO_HYPONYMS)]:
            metrics = [name for name in tasks[task].measures if name != "p@15-first"]
            cited = [row for row in tasks[task].published if two in (None, _has_two_hyponyms(row))]
            blocks.append(_paper_table(title, rows, cited, metrics, places))
    return "\n\n".join(blocks)


def _has_two_hyponyms(row: Published) -> bool:
    return row.method in TWO_HYPONYMS or "two hyponyms" in row.system


def _paper_table(
    title: str, results: Sequence[Result], cited: Sequence[Published], metrics: Sequence[str], places: int
) -> str:
    """A published row stands under the row that reproduces it, or else at the foot."""
    footnotes: dict[str, int] = {}
    several = len({result.submission for result in results} - {FLOORS}) > 1

    def measured(result: Result) -> list[str]:
        label = f"{result.submission}: {result.method}" if several else result.method
        if result.track != "unsupervised":
            label += f" ({result.track})"
        return [label, *(percent(result.metrics.get(name), places) for name in metrics)]

    def published(row: Published, label: str) -> list[str]:
        mark = footnotes.setdefault(f"{row.citation}. {row.note}".strip(), len(footnotes) + 1)
        figures = (percent(row.metrics[name], places) if name in row.metrics else "" for name in metrics)
        return [f"{label} [{mark}]", *figures]

    rows = []
    methods = list(dict.fromkeys(result.method for result in results))
    for method in methods:
        rows += [measured(result) for result in results if result.method == method]
        rows += [published(row, "↳ published") for row in cited if row.method == method]
    rows += [published(row, row.system) for row in cited if row.method not in methods]
    table = Table(["method", *map(metric_label, metrics)], rows, title=f"{title}: {results[0].items:,} items")
    return "\n".join([as_text(table), *(wrapped(f"[{mark}] {note}") for note, mark in footnotes.items())])
