"""The searchable lists of queries in a report. A page holds them as JSON, and draws a few rows at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

from lexprobe.protocols import Evaluation
from lexprobe.results.answers import Judged, judged_predictions, rank_heading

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
    """The second cell of each is its verdict, which a reader can filter by."""

    @property
    def content(self) -> dict[str, object]:
        return {"header": self.header, "rows": self.rows[:MOST_ROWS], "total": len(self.rows)}


def answers_listing(title: str, evaluation: Evaluation) -> Listing:
    """Where there are too many queries to show, those that were answered right go last."""
    judged = list(judged_predictions(evaluation))
    if len(judged) > MOST_ROWS:
        judged.sort(key=lambda line: line.verdict == "right")
    header = ["term", "verdict", rank_heading(evaluation), "answers", "gold", *sorted(evaluation.items.tags)]
    return Listing(
        title, header, [[j.term, j.verdict, j.rank, _answers(j), _gold(j), *j.tags] for j in judged]
    )


def changes_listing(title: str, base: Evaluation, other: Evaluation, terms: Mapping[str, str]) -> Listing:
    """Each query before and after. Those that moved go first."""
    before = {line.id: line for line in judged_predictions(base)}
    pairs = sorted(
        ((before[j.id], j) for j in judged_predictions(other)), key=lambda p: p[0].rank == p[1].rank
    )
    worded = bool(base.predictions and other.predictions)
    heading = rank_heading(other)
    header = ["term", "change", f"{heading} before", f"{heading} after"]
    header += ["answers before", "answers after", "gold"] * worded + sorted(other.items.tags)

    def words(old: Judged, new: Judged) -> Line:
        return [_answers(old), _answers(new), _gold(new)] if worded else []

    rows: list[Line] = [
        [terms.get(new.id, new.term), _change(old, new), old.rank, new.rank, *words(old, new), *new.tags]
        for old, new in pairs
    ]
    return Listing(title, header, rows)


def _change(old: Judged, new: Judged) -> str:
    before, after = (inf if line.rank is None else line.rank for line in (old, new))
    return "same" if before == after else "rose" if after < before else "fell"


def _answers(line: Judged) -> Words:
    return [[word] if word in line.right else word for word in line.answers]


def _gold(line: Judged) -> str:
    more = len(line.gold) - SHOWN_GOLD
    return ", ".join(line.gold[:SHOWN_GOLD]) + f" and {more} more" * (more > 0)
