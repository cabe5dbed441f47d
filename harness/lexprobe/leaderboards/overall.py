"""The overall ranking: each submission's mean over tasks."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexprobe.leaderboards.standings import Rankable, RankGroup, ResultRow, TaskBoard, with_ranks
from lexprobe.methods.defaults import ranking_method
from lexprobe.records import FLOORS, TRACKS
from lexprobe.scoring.task import TaskSpec
from lexprobe.stats.intervals import Interval, mean_interval


@dataclass(frozen=True, eq=False)
class MeanRow(Rankable):
    submission: str
    by_task: Mapping[str, ResultRow]

    @classmethod
    def of(cls, submission: str, by_task: Mapping[str, ResultRow]) -> "MeanRow":
        """A group that several tasks have, such as the category bird, is one unit of the paired test."""
        rows = [row for _, row in sorted(by_task.items())]
        groups: dict[str, float] = defaultdict(float)
        for row in rows:
            for name, share in zip(row.group_names, row.shares, strict=False):
                groups[name] += share
        ungrouped = [row.shares for row in rows if not row.group_names]
        shares = np.concatenate([list(groups.values()), *ungrouped]) / len(rows)
        mean = math.fsum(row.score or 0.0 for row in rows) / len(rows)
        return cls(submission, by_task, score=mean, shares=shares, units=len(shares))

    @property
    def interval(self) -> Interval | None:
        rows = self.by_task.values()
        intervals = [row.interval for row in rows if row.interval]
        if len(intervals) < len(rows):
            return None
        return mean_interval(
            [row.score or 0.0 for row in rows], intervals, [row.group_jackknife for row in rows]
        )


@dataclass(frozen=True)
class Overall:
    tasks: Sequence[TaskSpec]
    groups: list[RankGroup[MeanRow]]
    """Each has the submissions that were asked in the same way on every task."""
    incomplete: dict[str, list[str]]
    """The submissions without a rank, with the tasks that each lacks."""


def overall(rows: Iterable[ResultRow], tasks: Sequence[TaskSpec]) -> Overall:
    groups = defaultdict(list)
    incomplete = {}
    for name, by_task in sorted(_counting_rows(rows, tasks).items()):
        if not tasks or len(by_task) < len(tasks):
            incomplete[name] = [spec.name for spec in tasks if spec.name not in by_task]
            continue
        track = max(TRACKS.index(row.result.track) for row in by_task.values())
        open_tasks = tuple(spec.name for spec in tasks if by_task[spec.name].result.vocabulary == "open")
        groups[track, -len(open_tasks), open_tasks].append(MeanRow.of(name, by_task))
    ranked = [
        _rank_group(TRACKS[track], open_tasks, tasks, means)
        for (track, _, open_tasks), means in sorted(groups.items())
    ]
    return Overall(tasks, ranked, incomplete)


def run_overall(boards: Sequence[TaskBoard]) -> Overall:
    """Over the tasks of one run. It is empty unless there are several models and several tasks."""
    rows = [row for board in boards for row in board.rows]
    several = len(boards) > 1 and len({row.result.submission for row in rows} - {FLOORS}) > 1
    return overall(rows if several else [], [board.spec for board in boards if board.spec])


def _counting_rows(rows: Iterable[ResultRow], tasks: Sequence[TaskSpec]) -> dict[str, dict[str, ResultRow]]:
    """By submission and task. One method counts per kind of model, so trying more can't raise a mean."""
    specs = {spec.name: spec for spec in tasks}
    counting: dict[str, dict[str, ResultRow]] = {}
    for row in rows:
        result, spec = row.result, specs.get(row.result.task)
        if result.submission == FLOORS:
            continue
        by_task = counting.setdefault(result.submission, {})
        if spec and not row.unranked and result.method == ranking_method(spec, result.provenance.model_kind):
            by_task[result.task] = row
    return counting


def _rank_group(
    track: str, open_tasks: Sequence[str], tasks: Sequence[TaskSpec], means: list[MeanRow]
) -> RankGroup[MeanRow]:
    ranked = with_ranks(sorted(means, key=lambda row: -(row.score or 0.0)))
    methods = dict.fromkeys(row.by_task[spec.name].result.method for spec in tasks for row in ranked)
    hypernym_tasks = tuple(spec.name for spec in tasks if spec.kind == "hypernyms")
    where = "the hypernym tasks" if open_tasks == hypernym_tasks else ", ".join(open_tasks)
    asked = f"open vocabulary on {where}" if open_tasks else "given candidates on every task"
    return RankGroup(f"{track}, {asked} (by {', '.join(methods)})", ranked)
