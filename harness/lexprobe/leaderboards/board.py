"""The leaderboard's content, read from the submissions folder alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from lexprobe.errors import LexprobeError
from lexprobe.leaderboards.standings import Contest, Overall, Row, contests, overall
from lexprobe.records import FLOORS, Items, Result, SubmissionConfig
from lexprobe.results.store import read_headline, read_results, result_paths
from lexprobe.scoring.task import Task
from lexprobe.stats.significance import SIGNIFICANT, holm, randomisation_test
from lexprobe.submissions.submission import read_config, submission_folders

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

    @property
    def significant(self) -> bool:
        return self.p is not None and self.p < SIGNIFICANT


@dataclass(frozen=True)
class Board:
    root: Path
    submissions: dict[str, SubmissionConfig]
    contests: list[Contest]
    overall: Overall
    gains: list[Gain]

    @property
    def rows(self) -> list[Row]:
        return [row for contest in self.contests for row in contest.rows]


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
    rows = _rows(root, stale)
    submissions = {f.name: read_config(f) for f in submission_folders(root) if f.name != FLOORS}
    specs = {name: task.spec for name, task in tasks.items()}
    core = [spec for spec in specs.values() if spec.core]
    gains = [gain for name, own in submissions.items() for gain in _gains(rows, name, own.baseline)]
    return Board(root, submissions, contests(rows, specs), overall(rows, core), gains)


def _rows(root: Path, stale: Staleness) -> list[Row]:
    """A row whose items are not those of most of its task's rows can't be ranked against them."""
    rows = {}
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for folder in result_folders(root):
        for evaluation in map(read_headline, result_paths(folder)):
            result, items = evaluation.result, evaluation.items
            if not barred(folder, result):
                row = Row.of(result, items, stale(folder, result))
                rows[row] = _questions(result, items)
                counts[result.task][rows[row]] += row.stale is None
    usual = {task: own.most_common(1)[0][0] for task, own in counts.items()}
    return [
        row if row.stale or which == usual[row.result.task] else replace(row, stale=OTHER_ITEMS)
        for row, which in rows.items()
    ]


def _questions(result: Result, items: Items) -> int:
    """A hash of what doesn't depend on the answers: each item's id, unit and gold."""
    judgement = items.judgements.get(result.measures[result.headline].judgement)
    gold = judgement.gold if judgement else items.gold_ranks
    return _in_any_order(tuple(items.ids), tuple(items.units or items.ids), tuple(gold))


@lru_cache(maxsize=32)
def _in_any_order(*columns: tuple[object, ...]) -> int:
    return hash(frozenset(zip(*columns, strict=True)))


def _gains(rows: Sequence[Row], name: str, baseline: str | None) -> list[Gain]:
    before, after = (
        {
            (row.result.task, row.result.method): row
            for row in rows
            if row.result.submission == submission and not row.stale and row.score is not None
        }
        for submission in (baseline, name)
    )
    pairs = [(before[key], row) for key, row in after.items() if key in before]
    p_values = holm([randomisation_test(row.shares - base.shares) for base, row in pairs])
    return [
        Gain(row.result, base.result, (row.score or 0.0) - (base.score or 0.0), p)
        for (base, row), p in zip(pairs, p_values, strict=True)
    ]
