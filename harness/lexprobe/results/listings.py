"""The searchable lists of queries in a report. A page holds them as JSON, and draws a few rows at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

from lexprobe.protocols import Evaluation
from lexprobe.results.answers import JudgedQuery, judged_queries, rank_heading

MOST_ROWS = 20_000
SHOWN_GOLD = 12

Words = list[str | list[str]]
"""A word in a list of its own is a right answer."""
Line = list[str | int | Words | None]


@dataclass(frozen=True)
class Listing:
    title: str
    header: Sequence[str]
    rows: Sequence[Line]
    """A reader can filter by the second cell of each."""
    tags: int = 0
    """How many of the last columns are tags, whose values a reader can filter by too."""

    @property
    def content(self) -> dict[str, object]:
        return {
            "header": self.header,
            "rows": self.rows[:MOST_ROWS],
            "total": len(self.rows),
            "tags": self.tags,
        }


def answers_listing(title: str, evaluation: Evaluation) -> Listing:
    """Where there are too many queries to show, those that were answered right go last."""
    queries = list(judged_queries(evaluation))
    if len(queries) > MOST_ROWS:
        queries.sort(key=lambda query: query.correctness == "right")
    header = ["term", "verdict", rank_heading(evaluation), "answers", "gold", *sorted(evaluation.items.tags)]
    rows: list[Line] = [[q.term, q.correctness, q.rank, _answers(q), _gold(q), *q.tags] for q in queries]
    return Listing(title, header, rows, len(evaluation.items.tags))


def changes_listing(title: str, base: Evaluation, other: Evaluation, terms: Mapping[str, str]) -> Listing:
    """Each query before and after. Those that moved go first."""
    before = {query.id: query for query in judged_queries(base)}
    has_answers = base.predictions and other.predictions
    header = ["term", "change", f"{rank_heading(other)} before", f"{rank_heading(other)} after"]
    if has_answers:
        header += ["answers before", "answers after", "gold"]
    rows: list[Line] = []
    for new in sorted(judged_queries(other), key=lambda query: query.rank == before[query.id].rank):
        old = before[new.id]
        words: Line = [_answers(old), _answers(new), _gold(new)] if has_answers else []
        rows.append([terms.get(new.id, new.term), _change(old, new), old.rank, new.rank, *words, *new.tags])
    return Listing(title, [*header, *sorted(other.items.tags)], rows, len(other.items.tags))


def _change(old: JudgedQuery, new: JudgedQuery) -> str:
    before, after = (inf if query.rank is None else query.rank for query in (old, new))
    if before == after:
        return "same"
    return "rose" if after < before else "fell"


def _answers(query: JudgedQuery) -> Words:
    return [[word] if word in query.right else word for word in query.answers]


def _gold(query: JudgedQuery) -> str:
    shown, more = ", ".join(query.gold[:SHOWN_GOLD]), len(query.gold) - SHOWN_GOLD
    return f"{shown} and {more} more" if more > 0 else shown
