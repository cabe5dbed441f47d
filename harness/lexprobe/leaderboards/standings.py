"""Who is ranked against whom, on one task and overall."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from lexprobe.records import FLOORS, TRACKS, Items, Result, Track
from lexprobe.rendering.numbers import extent, metric_label
from lexprobe.scoring.task import TaskSpec
from lexprobe.stats.intervals import Interval, ItemScores
from lexprobe.stats.metrics import Scores
from lexprobe.stats.significance import differ


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed:
    """What can be ranked."""

    score: float | None
    shares: Scores
    """What each unit adds to the score. Paired tests need nothing else."""
    rank: int | None = None
    tied: bool = False

    @property
    def unranked(self) -> str | None:
        """Why it gets no rank."""
        return "undefined" if self.score is None else None

    @property
    def place(self) -> str:
        return self.unranked or f"{self.rank}{'=' * self.tied}"


@dataclass(frozen=True, eq=False)
class Row(Placed):
    result: Result
    stale: str | None = None

    @classmethod
    def of(cls, result: Result, items: Items, stale: str | None = None) -> "Row":
        shares = ItemScores.of(items, result.measures[result.headline]).shares
        return cls(result, stale, score=result.metrics[result.headline], shares=shares)

    @property
    def is_floor(self) -> bool:
        """`most-frequent` needs no model either, but stands with the supervised rows."""
        return self.result.submission == FLOORS and self.result.track != "supervised"

    @property
    def unranked(self) -> str | None:
        reasons = {
            "stale": self.stale is not None,
            "floor": self.result.submission == FLOORS,
            "tuned": self.result.tuned_on_items,
        }
        return next((reason for reason, holds in reasons.items() if holds), super().unranked)


@dataclass(frozen=True)
class Division:
    """Rows that may be ranked against each other, best first."""

    title: str
    rows: list[Row]


@dataclass(frozen=True)
class Contest:
    """One task's rows."""

    task: str
    spec: TaskSpec | None
    """None when the task is not installed."""
    divisions: list[Division]

    @property
    def rows(self) -> list[Row]:
        return [row for division in self.divisions for row in division.rows]

    @property
    def sample(self) -> Result:
        """A current result if there is one, for what all of the task's results share."""
        return min(self.rows, key=lambda row: row.stale is not None).result

    @property
    def caption(self) -> str:
        summary = f"{self.spec.summary.rstrip('.')}. " if self.spec and self.spec.summary else ""
        return f"{summary}{extent(self.sample)}, ranked by {metric_label(self.sample.headline)}."


@dataclass(frozen=True, eq=False)
class Entry(Placed):
    """A submission with its rows that count overall, by task. Its score is their mean."""

    submission: str
    rows: dict[str, Row]

    @property
    def interval(self) -> Interval | None:
        """The tasks' items are independent samples, so their margins add in quadrature."""
        own = [row.result.intervals.get(row.result.headline) for row in self.rows.values()]
        margins = [(bounds[1] - bounds[0]) / 2 for bounds in own if bounds]
        if self.score is None or len(margins) < len(own):
            return None
        margin = math.hypot(*margins) / len(own)
        return max(self.score - margin, min(b[0] for b in own if b)), min(self.score + margin, 1.0)


@dataclass(frozen=True)
class League:
    """Submissions that were asked in the same way on every task."""

    title: str
    entries: list[Entry]


@dataclass(frozen=True)
class Overall:
    tasks: list[TaskSpec]
    leagues: list[League]
    incomplete: dict[str, list[str]]
    """The submissions without a rank, with the tasks that each lacks."""


P = TypeVar("P", bound=Placed)


def contests(rows: Iterable[Row], specs: Mapping[str, TaskSpec]) -> list[Contest]:
    """In the order of `specs`."""
    by_task: dict[str, list[Row]] = {name: [] for name in specs}
    for row in rows:
        by_task.setdefault(row.result.task, []).append(row)
    return [
        Contest(task, specs.get(task), _divisions(own, specs.get(task)))
        for task, own in by_task.items()
        if own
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
    incomplete = {}
    for name, own in sorted(counting.items()):
        if not specs or len(own) < len(specs):
            incomplete[name] = [task for task in specs if task not in own]
            continue
        track = max(TRACKS.index(row.result.track) for row in own.values())
        opened = tuple(task for task in specs if own[task].result.vocabulary == "open")
        mean = math.fsum(row.score or 0.0 for row in own.values()) / len(own)
        shares = np.concatenate([own[task].shares for task in specs]) / len(own)
        leagues[track, -len(opened), opened].append(Entry(name, own, score=mean, shares=shares))
    return Overall(
        list(tasks),
        [
            _league(TRACKS[track], opened, tasks, entries)
            for (track, _, opened), entries in sorted(leagues.items())
        ],
        incomplete,
    )


def run_overall(ranked: Sequence[Contest]) -> Overall:
    """Over the tasks of one run. It has leagues only where there are several models and several tasks."""
    rows = [row for contest in ranked for row in contest.rows]
    several = len(ranked) > 1 and len({row.result.submission for row in rows} - {FLOORS}) > 1
    return overall(rows if several else [], [contest.spec for contest in ranked if contest.spec])


def _divisions(rows: Iterable[Row], spec: TaskSpec | None) -> list[Division]:
    """By track and vocabulary, and then the floors."""
    groups = defaultdict(list)
    for row in sorted(rows, key=_best_first):
        result = row.result
        if row.is_floor:
            groups[len(TRACKS), False, "floors, with no model"].append(row)
            continue
        closed = result.vocabulary == "closed"
        asked = (
            ""
            if spec and spec.candidates == "none"
            else ", given candidates"
            if closed
            else ", open vocabulary"
        )
        groups[TRACKS.index(result.track), closed, result.track + asked].append(row)
    return [Division(title, _ranked(group)) for (_, _, title), group in sorted(groups.items())]


def _counts(result: Result, specs: Mapping[str, TaskSpec]) -> bool:
    methods = specs[result.task].methods if result.task in specs else {}
    return methods.get(result.provenance.model_kind, ())[:1] == (result.method,)


def _league(track: Track, opened: Sequence[str], tasks: Sequence[TaskSpec], entries: list[Entry]) -> League:
    ranked = _ranked(sorted(entries, key=lambda entry: -(entry.score or 0.0)))
    methods = dict.fromkeys(entry.rows[spec.name].result.method for spec in tasks for entry in ranked)
    hypernyms = tuple(spec.name for spec in tasks if spec.kind == "hypernyms")
    where = "the hypernym tasks" if opened == hypernyms else ", ".join(opened)
    asked = f"open vocabulary on {where}" if opened else "given candidates on every task"
    return League(f"{track}, {asked} (by {', '.join(methods)})", ranked)


def _best_first(row: Row) -> tuple[bool, float, str, str]:
    score = math.inf if row.score is None else -row.score
    return row.stale is not None, score, row.result.submission, row.result.method


def _ranked(best_first: list[P]) -> list[P]:
    """One shares the rank of the leader of the group above it if a paired test can't tell the two apart."""
    ranks: dict[P, int] = {}
    leader = None
    for own in best_first:
        if own.unranked:
            continue
        if leader is None or differ(leader.shares - own.shares):
            leader = own
        ranks[own] = ranks.get(leader, len(ranks) + 1)
    sizes = Counter(ranks.values())
    return [replace(p, rank=ranks[p], tied=sizes[ranks[p]] > 1) if p in ranks else p for p in best_first]
