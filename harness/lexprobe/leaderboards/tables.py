"""The leaderboard's tables, in no particular format."""

from collections.abc import Mapping, Sequence

from lexprobe.leaderboards.board import Board, Gain
from lexprobe.leaderboards.standings import Contest, Division, League, Overall, Row
from lexprobe.records import FLOORS, Result
from lexprobe.rendering.numbers import bounds, metric_label, percent, rate, shown_metrics, signed
from lexprobe.rendering.tables import Cell, Estimate, Table
from lexprobe.scoring.task import TaskSpec

REFERENCE_GFLOPS = 100
LEADERS_CAPTION = "The highest unsupervised score by any method. Others may be tied with it."
GAINS_CAPTION = (
    "The change in each task's headline score, by the baseline's best method there. † is p < 0.05, "
    "corrected over headline scores; a whole comparison corrects over every metric, and so is stricter."
)
KEY = {
    "Tracks": "Unsupervised: no labels. Hinted: the prompt depends on the label. Supervised: trained on a "
    "manual resource. Undeclared: a tuned model that doesn't say.",
    "Tables": "Tracks are never ranked against each other, nor is a method that answers from its model's "
    "whole vocabulary against one that ranks given candidates.",
    "Overall": "The mean of the core tasks' headline scores, each by the first method that the task lists "
    "for that kind of model. A submission that lacks one of them has no overall rank.",
    "1=": "A tie: a paired randomisation test can't tell the row from the best one of that rank (p ≥ 0.05).",
    "No rank": "Stale: the task, method or submission has changed since the run. Tuned: the method was "
    "tuned on some of these items. Floor: no model was used. Undefined: the metric has no value.",
    "95% interval": "A bootstrap of the headline score over items, or over groups such as Battig's "
    "categories. Rows whose intervals overlap can still differ in a paired test.",
    "†": "A change against the submission's baseline with p < 0.05, after Holm's correction over that "
    "submission's rows.",
    "Coverage": "The share of queries that got an answer. The others count as misses.",
    "Items/s": "Uncached throughput on the hardware named beside it; ≈ means extrapolated from a sample.",
    "Scaled": f"Items/s on a machine that runs a reference matrix product at {REFERENCE_GFLOPS} GFLOP/s.",
}


def scaled_rate(result: Result) -> float | None:
    """Items per second on a machine whose reference product runs at REFERENCE_GFLOPS."""
    timing = result.throughput
    if not (timing and timing.reference_gflops) or result.submission == FLOORS:
        return None
    return timing.items_per_second * REFERENCE_GFLOPS / timing.reference_gflops


def machines(rows: Sequence[Row]) -> dict[str, str]:
    """A short key for each hardware description."""
    names = {row.result.provenance.hardware for row in rows if _timed(row.result)}
    return {name: f"H{number}" for number, name in enumerate(sorted(names), start=1)}


def machines_table(keys: Mapping[str, str]) -> Table:
    return Table(["Key", "Hardware"], [[key, name or "not recorded"] for name, key in keys.items()], 2)


def league_table(league: League, tasks: Sequence[TaskSpec]) -> Table:
    header = ["#", "Submission", "Mean", "95% interval"]
    header += [f"{spec.name} {metric_label(spec.headline)}" for spec in tasks]
    rows: list[list[Cell]] = [
        [
            e.place,
            e.submission,
            percent(e.score),
            Estimate(bounds(e.interval), e.score, e.interval),
            *(percent(e.rows[spec.name].score) for spec in tasks),
        ]
        for e in league.entries
    ]
    return Table(header, rows, text_columns=2, title=league.title)


def leaders_table(board: Board) -> Table:
    """Each task's best unsupervised rows, by any method, beside its highest floor."""
    rows: list[list[Cell]] = []
    for contest in board.contests:
        floors = [r.score for r in contest.rows if r.is_floor and not r.stale]
        floor = percent(max((score for score in floors if score is not None), default=None))
        for division in contest.divisions:
            best = next((row.result for row in division.rows if row.rank), None)
            if best and best.track == "unsupervised":
                asked = "open" if best.vocabulary == "open" else "given"
                named = [contest.task, asked, best.submission, best.method]
                score = percent(best.metrics[best.headline])
                rows.append([*named, metric_label(best.headline), score, drawn_interval(best), floor])
    header = ["Task", "Candidates", "Submission", "Method", "Metric", "Score", "95% interval", "Floor"]
    return Table(header, rows, text_columns=5)


def incomplete_table(standing: Overall) -> Table:
    rows = [[name, ", ".join(lacking)] for name, lacking in standing.incomplete.items()]
    return Table(["Submission", "Lacks a current row on"], rows, text_columns=2)


def division_table(
    contest: Contest, division: Division, gains: Sequence[Gain] = (), keys: Mapping[str, str] | None = None
) -> Table:
    """With the `keys` of the machines, it shows throughput too."""
    headline, *others = shown_metrics(contest.sample, contest.spec)
    own = [next((gain for gain in gains if gain.result is row.result), None) for row in division.rows]
    timed = keys is not None and any(_timed(row.result) for row in division.rows)
    header = ["#", "Submission", "Method", metric_label(headline), "95% interval"]
    header += ["Against baseline"] * any(own) + [*map(metric_label, others), "Coverage"]
    header += ["Items/s", "Scaled"] * timed
    rows = []
    for row, gain in zip(division.rows, own, strict=True):
        result = row.result
        cells: list[Cell] = [row.place, result.submission, result.method, percent(row.score)]
        cells += [drawn_interval(result), *[marked_gain(gain)] * any(own)]
        cells += [*(percent(result.metrics.get(name)) for name in others), percent(result.coverage)]
        cells += [speed(result, keys or {}), rate(scaled_rate(result))] if timed else []
        rows.append(cells)
    return Table(header, rows, text_columns=3, title=division.title)


def submission_table(board: Board, name: str) -> Table:
    """One submission's rows on every task."""
    rows: list[list[Cell]] = []
    for contest in board.contests:
        for division in contest.divisions:
            ranked = sum(row.rank is not None for row in division.rows)
            for row in division.rows:
                if (result := row.result).submission == name:
                    named = [contest.task, result.method, metric_label(result.headline)]
                    place = row.place + f" of {ranked}" * (row.rank is not None)
                    rows.append([*named, percent(row.score), drawn_interval(result), place, division.title])
    return Table(["Task", "Method", "Metric", "Score", "95% interval", "Rank", "Among"], rows, text_columns=3)


def submissions_table(board: Board) -> Table:
    kinds = {row.result.submission: row.result.provenance.model_kind for row in board.rows}
    models = {row.result.submission: row.result.provenance.model for row in board.rows}
    rows = [
        [name, models.get(name, own.model), kinds.get(name, ""), own.description or ""]
        for name, own in board.submissions.items()
    ]
    return Table(["Submission", "Model", "Kind", "Description"], rows, text_columns=4)


def drawn_interval(result: Result) -> Estimate:
    interval = result.intervals.get(result.headline)
    return Estimate(bounds(interval), result.metrics[result.headline], interval)


def stale_table(rows: Sequence[Row]) -> Table:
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


def gains_table(board: Board) -> Table:
    """A row per submission and a column per task, by the method that was the baseline's best there."""
    best = sorted(board.gains, key=lambda gain: gain.baseline.metrics[gain.baseline.headline] or 0.0)
    cells = {(gain.result.submission, gain.result.task): gain for gain in best}
    tasks = [contest.task for contest in board.contests if any(task == contest.task for _, task in cells)]
    named = {gain.result.submission: gain.baseline.submission for gain in board.gains}
    rows = [[name, base, *(marked_gain(cells.get((name, t))) for t in tasks)] for name, base in named.items()]
    return Table(["Submission", "Baseline", *tasks], rows, text_columns=2)


def marked_gain(gain: Gain | None) -> str:
    return "" if gain is None else signed(gain.difference) + "†" * gain.significant


def long_table(board: Board) -> Table:
    """A row per result and metric, with figures as fractions: the shape that a pivot table takes."""
    header = ["task", "track", "vocabulary", "submission", "method", "rank", "tied", "unranked", "metric"]
    header += ["value", "low", "high", "items", "coverage", "items_per_second", "scaled", "hardware"]
    rows = []
    for row in board.rows:
        result = row.result
        per_second = result.throughput.items_per_second if result.throughput else None
        named = [result.task, result.track, result.vocabulary, result.submission, result.method]
        placed = [row.rank, "yes" if row.tied else None, row.unranked]
        run = [result.items, result.coverage, per_second, scaled_rate(result), result.provenance.hardware]
        for name, value in result.metrics.items():
            cells = [*named, *placed, name, value, *(result.intervals.get(name) or (None, None)), *run]
            rows.append([cell if isinstance(cell, str | int | float) else "" for cell in cells])
    return Table(header, rows)


def _timed(result: Result) -> bool:
    return result.throughput is not None and result.submission != FLOORS


def speed(result: Result, keys: Mapping[str, str]) -> str:
    if not (result.throughput and _timed(result)):
        return rate(None)
    about = "≈" * result.throughput.sampled
    return f"{about}{rate(result.throughput.items_per_second)} {keys[result.provenance.hardware]}"
