"""Who is ranked against whom, on one task and overall."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from lexprobe.records import FLOORS, Result, Track
from lexprobe.scoring.task import TaskSpec

TRACKS: tuple[Track, ...] = get_args(Track)


@dataclass(frozen=True)
class Row:
    result: Result
    stale: str | None = None
    rank: int | None = None
    tied: bool = False

    @property
    def score(self) -> float | None:
        return self.result.metrics[self.result.headline]

    @property
    def unranked(self) -> str | None:
        """Why the row gets no rank."""
        reasons = {
            "stale": self.stale is not None,
            "floor": self.result.submission == FLOORS,
            "tuned": self.result.tuned_on_items,
            "undefined": self.score is None,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    @property
    def place(self) -> str:
        return self.unranked or f"{self.rank}{'=' * self.tied}"


@dataclass(frozen=True)
class Division:
    """Rows that may be ranked against each other, best first."""

    title: str
    rows: list[Row]


@dataclass(frozen=True)
class Entry:
    """A submission's rows that count overall, by task."""

    submission: str
    rows: dict[str, Row]
    mean: float | None
    """None unless it has every task."""
    rank: int | None = None


@dataclass(frozen=True)
class League:
    """Submissions that were asked in the same way on every task."""

    title: str
    entries: list[Entry]


@dataclass(frozen=True)
class Overall:
    tasks: list[TaskSpec]
    leagues: list[League]
    incomplete: list[Entry]


def divisions(rows: Iterable[Row], tied: Callable[[Row, Row], bool] | None = None) -> list[Division]:
    """One task's rows by track and vocabulary, and then its floors.

    A row shares the rank of the best row in the group above it when `tied` can't tell the two apart.
    """
    groups = defaultdict(list)
    for row in sorted(rows, key=_best_first):
        floor = row.result.submission == FLOORS and row.result.track == "unsupervised"
        groups[(len(TRACKS), False) if floor else _division(row.result)].append(row)
    return [
        Division(
            f"{TRACKS[track]}, {'given candidates' if closed else 'open vocabulary'}"
            if track < len(TRACKS)
            else "floors, with no model",
            _ranked(group, tied),
        )
        for (track, closed), group in sorted(groups.items())
    ]


def overall(rows: Iterable[Row], tasks: Sequence[TaskSpec]) -> Overall:
    """Rank by the mean headline score of each task's first method for the submission's kind of model."""
    specs = {spec.name: spec for spec in tasks}
    counting: dict[str, dict[str, Row]] = {}
    for row in rows:
        result = row.result
        if result.submission != FLOORS:
            own = counting.setdefault(result.submission, {})
            if not row.unranked and _counts(result, specs):
                own[result.task] = row
    leagues = defaultdict(list)
    incomplete = []
    for name, own in sorted(counting.items()):
        if not specs or len(own) < len(specs):
            incomplete.append(Entry(name, own, None))
            continue
        track = max(TRACKS.index(row.result.track) for row in own.values())
        opened = tuple(task for task in specs if own[task].result.vocabulary == "open")
        mean = math.fsum(row.score or 0.0 for row in own.values()) / len(own)
        leagues[track, -len(opened), opened].append(Entry(name, own, mean))
    return Overall(
        list(tasks),
        [_league(TRACKS[track], opened, entries) for (track, _, opened), entries in sorted(leagues.items())],
        incomplete,
    )


def _counts(result: Result, specs: Mapping[str, TaskSpec]) -> bool:
    methods = specs[result.task].methods if result.task in specs else {}
    return methods.get(result.provenance.model_kind, ())[:1] == (result.method,)


def _league(track: Track, opened: Sequence[str], entries: list[Entry]) -> League:
    means = [entry.mean or 0.0 for entry in entries]
    ranked = [replace(e, rank=1 + sum(mean > (e.mean or 0.0) for mean in means)) for e in entries]
    asked = f"open vocabulary on {', '.join(opened)}" if opened else "given candidates on every task"
    return League(f"{track}, {asked}", sorted(ranked, key=lambda entry: entry.rank or 0))


def _division(result: Result) -> tuple[int, bool]:
    return TRACKS.index(result.track), result.vocabulary == "closed"


def _best_first(row: Row) -> tuple[bool, float, str, str]:
    score = math.inf if row.score is None else -row.score
    return row.stale is not None, score, row.result.submission, row.result.method


def _ranked(rows: list[Row], tied: Callable[[Row, Row], bool] | None) -> list[Row]:
    ranks: dict[int, int] = {}
    leader, rank = None, 0
    for position, row in enumerate(rows):
        if row.unranked:
            continue
        if leader is None or not (row.score == leader.score or (tied and tied(leader, row))):
            leader, rank = row, len(ranks) + 1
        ranks[position] = rank
    given = list(ranks.values())
    return [
        replace(row, rank=ranks[position], tied=given.count(ranks[position]) > 1)
        if position in ranks
        else row
        for position, row in enumerate(rows)
    ]
