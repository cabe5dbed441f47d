"""The leaderboard's content, read from the submissions folder alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.records import FLOORS, Result, Submission
from lexprobe.reporting.standings import Division, Overall, Row, divisions, overall
from lexprobe.reporting.store import (
    read_outcome,
    read_results,
    read_submission,
    result_path,
    submission_folders,
)
from lexprobe.scoring.intervals import Column, Interval
from lexprobe.scoring.paired import SIGNIFICANT, Paired, aligned, holm
from lexprobe.scoring.task import Task, TaskSpec

Staleness = Callable[[Path, Result], str | None]

OTHER_ITEMS = "its items differ from those of the task's other rows"


@dataclass(frozen=True)
class Gain:
    """A row's headline score against the same row of its submission's baseline."""

    result: Result
    baseline: Result
    difference: float
    p: float | None
    """With Holm's correction over the submission's rows."""
    interval: Callable[[], Interval | None]
    """Worked out on request, since only the site draws it."""

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANT


@dataclass(frozen=True)
class TaskBoard:
    name: str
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


@dataclass(frozen=True)
class Board:
    root: Path
    submissions: dict[str, Submission]
    tasks: list[TaskBoard]
    overall: Overall
    gains: list[Gain]

    @property
    def rows(self) -> list[Row]:
        return [row for task in self.tasks for row in task.rows]

    def gain(self, result: Result) -> Gain | None:
        return next((gain for gain in self.gains if gain.result is result), None)


def result_folders(root: Path) -> list[Path]:
    """The submissions, and the floors, which need no submission.yaml."""
    if not root.is_dir():
        raise LexprobeError(
            f"there is no folder {root}. Run this in a checkout of lexprobe, name the folder with "
            "--submissions, or start one with `lexprobe submit MODEL --name NAME`."
        )
    return list(dict.fromkeys([*submission_folders(root), root / FLOORS]))


def barred(folder: Path, result: Result) -> str | None:
    """Why a result in this folder has no place on the leaderboard."""
    if result.submission != folder.name:
        return f"it is a result of {result.submission}, filed under {folder.name}"
    if result.limit is not None:
        return "it was run with --limit"
    if result.split != "test":
        return f"it is on the {result.split} split"
    return None


def listed_results(root: Path) -> Iterator[Result]:
    for folder in result_folders(root):
        yield from (result for result in read_results(folder) if not barred(folder, result))


def read_board(root: Path, tasks: Mapping[str, Task], stale: Staleness) -> Board:
    by_task = defaultdict(list)
    for result in listed_results(root):
        by_task[result.task].append(Row(result, stale(root / result.submission, result)))
    submissions = {f.name: read_submission(f) for f in submission_folders(root) if f.name != FLOORS}
    specs = {name: task.spec for name, task in tasks.items()}
    core = sorted(name for name, spec in specs.items() if spec.core)
    boards, gains = [], []
    for name in sorted(by_task, key=lambda name: (name not in core, name)):
        contest = _Contest(root, by_task[name])
        boards.append(TaskBoard(name, specs.get(name), divisions(contest.rows, contest.tied)))
        gains += contest.gains(submissions)
    rows = [row for board in boards for row in board.rows]
    return Board(root, submissions, boards, overall(rows, [specs[name] for name in core]), _corrected(gains))


class _Contest:
    """One task's rows, with their headline scores item by item."""

    def __init__(self, root: Path, rows: Sequence[Row]) -> None:
        current = {_key(row.result): row.result for row in rows if row.stale is None}
        items = {key: read_outcome(result_path(root / key[0], r)).items for key, r in current.items()}
        orders = Counter(tuple(own.ids) for own in items.values())
        ids = list(max(orders, key=orders.__getitem__, default=()))
        self._columns = {
            key: Column.of(same, result.measures[result.headline])
            for key, result in current.items()
            if (same := aligned(items[key], ids))
        }
        self._paired = Paired(self._columns.values())
        self.rows = [
            row if row.stale or _key(row.result) in self._columns else replace(row, stale=OTHER_ITEMS)
            for row in rows
        ]

    def tied(self, first: Row, second: Row) -> bool:
        p = self._paired.p_value(self._columns[_key(first.result)], [self._columns[_key(second.result)]])
        return p is not None and p >= SIGNIFICANT

    def gains(self, submissions: Mapping[str, Submission]) -> Iterator[Gain]:
        scored = {_key(row.result): row for row in self.rows if not row.stale and row.score is not None}
        for (name, method), row in scored.items():
            baseline = submissions[name].baseline if name in submissions else None
            if baseline and (base := scored.get((baseline, method))):
                yield self._gain(base, row)

    def _gain(self, base: Row, row: Row) -> Gain:
        before, after = self._columns[_key(base.result)], [self._columns[_key(row.result)]]
        difference = (row.score or 0.0) - (base.score or 0.0)
        p = self._paired.p_value(before, after)
        return Gain(row.result, base.result, difference, p, lambda: self._paired.interval(before, after))


def _key(result: Result) -> tuple[str, str]:
    return result.submission, result.method


def _corrected(gains: Sequence[Gain]) -> list[Gain]:
    corrected = []
    for name in sorted({gain.result.submission for gain in gains}):
        own = [gain for gain in gains if gain.result.submission == name]
        corrected += [replace(gain, p=p) for gain, p in zip(own, holm([g.p for g in own]), strict=True)]
    return corrected
