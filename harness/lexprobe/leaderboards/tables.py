"""The leaderboard's tables, in no particular format."""

from collections.abc import Mapping, Sequence

from lexprobe.leaderboards.board import Gain, Leaderboard
from lexprobe.leaderboards.overall import MeanRow, Overall
from lexprobe.leaderboards.standings import RankGroup, ResultRow, TaskBoard
from lexprobe.records import FLOORS, Result, Throughput
from lexprobe.rendering.numbers import bounds, metric_label, percent, rate, signed
from lexprobe.rendering.tables import Cell, Estimate, Table
from lexprobe.scoring.task import TaskSpec

REFERENCE_GFLOPS = 100
LEADERS_CAPTION = "The highest unsupervised score by any method. Others may be tied with it."
GAINS_CAPTION = (
    "The change in each task's headline score, by the baseline's best method there. † is p < 0.05, "
    "corrected over the submission's headline scores."
)
KEY = {
    "Tracks": "Unsupervised: no labels. Hinted: the prompt depends on the label. Supervised: trained on a "
    "manual resource. Undeclared: a tuned model that doesn't say.",
    "Tables": "Tracks are never ranked against each other, nor is a method that answers from its model's "
    "whole vocabulary against one that ranks given candidates.",
    "Overall": "The mean of the core tasks' headline scores, each by the task's default method "
    "for that kind of model. A submission that lacks one of them has no overall rank.",
    "1=": "A tie: a paired randomisation test can't tell the row from the best one of that rank (p ≥ 0.05).",
    "No rank": "Stale: the task, method or submission has changed since the run. Tuned: the method was "
    "tuned on some of these items. Floor: no model was used. Undefined: the metric has no value.",
    "95% interval": "The headline score's uncertainty from the choice of items, or of groups such as "
    "Battig's categories. Rows whose intervals overlap can still differ in a paired test.",
    "†": "A change against the submission's baseline with p < 0.05, after Holm's correction over that "
    "submission's rows.",
    "Coverage": "The share of queries that got an answer. The others count as misses.",
    "Items/s": "Uncached throughput on the hardware named beside it; ≈ means extrapolated from a sample.",
    "Scaled": f"Items/s on a machine that runs a reference matrix product at {REFERENCE_GFLOPS} GFLOP/s.",
}


def scaled_rate(result: Result) -> float | None:
    """Items per second on a machine whose reference product runs at REFERENCE_GFLOPS."""
    timing = _timing(result)
    if not (timing and timing.reference_gflops):
        return None
    return timing.items_per_second * REFERENCE_GFLOPS / timing.reference_gflops


def speed(result: Result, hardware_key: str = "") -> str:
    timing = _timing(result)
    if not timing:
        return rate(None)
    about = "≈" if timing.sampled else ""
    return f"{about}{rate(timing.items_per_second)} {hardware_key}".rstrip()


def hardware_keys(rows: Sequence[ResultRow]) -> dict[str, str]:
    """A short key for each hardware description."""
    names = {row.result.provenance.hardware for row in rows if _timing(row.result)}
    return {name: f"H{number}" for number, name in enumerate(sorted(names), start=1)}


def hardware_table(keys: Mapping[str, str]) -> Table:
    return Table(["Key", "Hardware"], [[key, name or "not recorded"] for name, key in keys.items()], 2)


def overall_table(group: RankGroup[MeanRow], tasks: Sequence[TaskSpec]) -> Table:
    header = ["#", "Submission", "Mean", "95% interval"]
    header += [f"{spec.name} {metric_label(spec.headline)}" for spec in tasks]
    rows: list[list[Cell]] = [
        [
            row.place,
            row.submission,
            *_score_cells(row),
            *(percent(row.by_task[spec.name].score) for spec in tasks),
        ]
        for row in group.rows
    ]
    return Table(header, rows, text_columns=2, title=group.title)


def leaders_table(board: Leaderboard) -> Table:
    """Each task's best unsupervised rows, by any method, beside its highest floor."""
    rows: list[list[Cell]] = []
    for task in board.tasks:
        floors = [row.score for row in task.rows if row.is_floor and not row.stale and row.score is not None]
        for group in task.groups:
            best = next((row for row in group.rows if row.rank), None)
            if best and (result := best.result).track == "unsupervised":
                candidates = "open" if result.vocabulary == "open" else "given"
                names = [
                    task.task,
                    candidates,
                    result.submission,
                    result.method,
                    metric_label(result.headline),
                ]
                rows.append([*names, *_score_cells(best), percent(max(floors, default=None))])
    header = ["Task", "Candidates", "Submission", "Method", "Metric", "Score", "95% interval", "Floor"]
    return Table(header, rows, text_columns=5)


def incomplete_table(standing: Overall) -> Table:
    rows = [[name, ", ".join(lacking)] for name, lacking in standing.incomplete.items()]
    return Table(["Submission", "Lacks a current row on"], rows, text_columns=2)


def task_table(
    task: TaskBoard,
    group: RankGroup[ResultRow],
    gains: Sequence[Gain] = (),
    keys: Mapping[str, str] | None = None,
) -> Table:
    """With the `keys` of the hardware, it shows throughput too."""
    headline = task.sample.headline
    shown = (task.spec.columns or task.spec.measures) if task.spec else task.sample.metrics
    others = [name for name in shown if name != headline]
    header = ["#", "Submission", "Method", metric_label(headline), "95% interval", *map(metric_label, others)]
    rows: list[list[Cell]] = []
    for row in group.rows:
        result = row.result
        figures = [*(percent(result.metrics.get(name)) for name in others), percent(result.coverage)]
        rows.append([row.place, result.submission, result.method, *_score_cells(row), *figures])
    table = Table([*header, "Coverage"], rows, text_columns=3, title=group.title)
    results = [row.result for row in group.rows]
    changes = {
        (g.result.submission, g.result.method): _gain_cell(g) for g in gains if g.result.task == task.task
    }
    if any(cells := [changes.get((result.submission, result.method), "") for result in results]):
        table = table.with_column("Against baseline", cells, position=5)
    if keys and any(map(_timing, results)):
        table = table.with_column("Items/s", [speed(r, keys.get(r.provenance.hardware, "")) for r in results])
        table = table.with_column("Scaled", [rate(scaled_rate(result)) for result in results])
    return table


def submission_table(board: Leaderboard, name: str) -> Table:
    """One submission's rows on every task."""
    rows: list[list[Cell]] = []
    for task in board.tasks:
        for group in task.groups:
            for row in (row for row in group.rows if row.result.submission == name):
                place = f"{row.place} of {group.ranked}" if row.rank else row.place
                names = [task.task, row.result.method, metric_label(row.result.headline)]
                rows.append([*names, *_score_cells(row), place, group.title])
    return Table(["Task", "Method", "Metric", "Score", "95% interval", "Rank", "Among"], rows, text_columns=3)


def submissions_table(board: Leaderboard) -> Table:
    kinds = {result.submission: result.provenance.model_kind for result in board.results}
    models = {result.submission: result.provenance.model for result in board.results}
    rows = [
        [name, models.get(name, config.model), kinds.get(name, ""), config.description or ""]
        for name, config in board.submissions.items()
    ]
    return Table(["Submission", "Model", "Kind", "Description"], rows, text_columns=4)


def stale_table(rows: Sequence[ResultRow]) -> Table:
    stale = [
        [row.result.submission, row.result.task, row.result.method, row.stale] for row in rows if row.stale
    ]
    return Table(["Submission", "Task", "Method", "Why it is stale"], stale, text_columns=4)


def published_table(spec: TaskSpec) -> Table:
    cited = dict.fromkeys(name for row in spec.published for name in row.metrics)
    names = [name for name in dict.fromkeys([spec.headline, *spec.measures, *cited]) if name in cited]
    rows = [
        [row.system, row.citation, row.track]
        + [percent(row.metrics[name]) if name in row.metrics else "" for name in names]
        for row in spec.published
    ]
    return Table(
        ["System", "Source", "Track", *map(metric_label, names)], rows, 3, "published, for reference"
    )


def published_notes(spec: TaskSpec) -> list[str]:
    """Each note once, with the systems that it is about unless it is about all of them."""
    notes = []
    for note in dict.fromkeys(row.note for row in spec.published if row.note):
        systems = [row.system for row in spec.published if row.note == note]
        notes.append(note if len(systems) == len(spec.published) else f"{'; '.join(systems)}: {note}")
    return notes


def gains_table(board: Leaderboard) -> Table:
    """A row per submission and a column per task, by the method that was the baseline's best there."""
    best_last = sorted(board.gains, key=lambda gain: gain.baseline.metrics[gain.baseline.headline] or 0.0)
    cells = {(gain.result.submission, gain.result.task): _gain_cell(gain) for gain in best_last}
    tasks = [task.task for task in board.tasks if any(name == task.task for _, name in cells)]
    baselines = {gain.result.submission: gain.baseline.submission for gain in board.gains}
    rows = [
        [name, base, *(cells.get((name, task), "") for task in tasks)] for name, base in baselines.items()
    ]
    return Table(["Submission", "Baseline", *tasks], rows, text_columns=2)


def _score_cells(row: ResultRow | MeanRow) -> list[Cell]:
    interval = row.interval
    return [percent(row.score), Estimate(bounds(interval), row.score, interval)]


def _gain_cell(gain: Gain) -> str:
    if gain.p is None:
        return f"{signed(gain.difference)} (can't be tested)"
    return signed(gain.difference) + ("†" if gain.significant else "")


def _timing(result: Result) -> Throughput | None:
    return None if result.submission == FLOORS else result.throughput
