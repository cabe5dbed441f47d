"""The tables of Hanna and Mareček 2021, with the published figures beside ours."""

from collections.abc import Mapping, Sequence

from lexprobe.leaderboards.terminal import in_pieces, wrapped
from lexprobe.records import FLOORS, Result
from lexprobe.rendering.numbers import metric_label, percent
from lexprobe.rendering.tables import Table
from lexprobe.scoring.task import Published, TaskSpec

TWO_HYPONYMS = ("so-is", "either-or", "so-is-found", "either-or-found")


def paper_tables(results: Sequence[Result], tasks: Mapping[str, TaskSpec]) -> str:
    """The two Battig tables and the SemEval table, or those of them that there are results for."""
    blocks = []
    for task, places in (("battig", 1), ("semeval-1a", 2)):
        own = [result for result in results if result.task == task]
        if not own:
            continue
        spec = tasks[task]
        names = [name for name in spec.measures if name != "p@15-first"]
        for title, two in _parts(task):
            rows = [result for result in own if two in (None, result.method in TWO_HYPONYMS)]
            cited = [row for row in spec.published if two in (None, _of_two_hyponyms(row))]
            if rows:
                blocks.append(_block(title, rows, cited, names, places))
    return "\n\n".join(blocks)


def _parts(task: str) -> list[tuple[str, bool | None]]:
    if task == "battig":
        return [("Battig, one hyponym", False), ("Battig, two hyponyms", True)]
    return [("SemEval-2018 Task 9, 1A", None)]


def _of_two_hyponyms(row: Published) -> bool:
    return row.method in TWO_HYPONYMS or "two hyponyms" in row.system


def _block(
    title: str, results: Sequence[Result], cited: Sequence[Published], names: Sequence[str], places: int
) -> str:
    """A published row stands under the row that reproduces it, or else at the foot."""
    notes: dict[str, int] = {}
    several = len({result.submission for result in results} - {FLOORS}) > 1

    def ours(result: Result) -> list[str]:
        label = f"{result.submission}: " * several + result.method
        label += f" ({result.track})" * (result.track != "unsupervised")
        return [label, *(percent(result.metrics.get(name), places) for name in names)]

    def theirs(row: Published, label: str) -> list[str]:
        mark = notes.setdefault(f"{row.citation}. {row.note}".strip(), len(notes) + 1)
        figures = (percent(row.metrics[name], places) if name in row.metrics else "" for name in names)
        return [f"{label} [{mark}]", *figures]

    rows = []
    methods = list(dict.fromkeys(result.method for result in results))
    for method in methods:
        rows += [ours(result) for result in results if result.method == method]
        rows += [theirs(row, "↳ published") for row in cited if row.method == method]
    rows += [theirs(row, row.system) for row in cited if row.method not in methods]
    header = ["method", *(metric_label(name) for name in names)]
    table = Table(header, rows, title=f"{title}: {results[0].items:,} items")
    return "\n".join([in_pieces(table), *(wrapped(f"[{mark}] {note}") for note, mark in notes.items())])
