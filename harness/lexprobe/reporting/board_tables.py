"""The leaderboard's tables, in no particular format."""

from collections.abc import Sequence

from lexprobe.records import FLOORS, Result
from lexprobe.reporting.board import Board, Gain, TaskBoard
from lexprobe.reporting.figures import bounds, metric_label, p_value, percent, rate, shown_metrics, signed
from lexprobe.reporting.standings import Division, League
from lexprobe.reporting.tables import Cell, Table
from lexprobe.scoring.task import TaskSpec

REFERENCE_GFLOPS = 100


def scaled_rate(result: Result) -> float | None:
    """Items per second on a machine whose reference product runs at REFERENCE_GFLOPS."""
    speed = result.throughput
    if not (speed and speed.reference_gflops) or result.submission == FLOORS:
        return None
    return speed.items_per_second * REFERENCE_GFLOPS / speed.reference_gflops


def machines(board: Board) -> dict[str, str]:
    """A short key for each hardware description."""
    names = {row.result.provenance.hardware for row in board.rows if _timed(row.result)}
    return {name: f"H{number}" for number, name in enumerate(sorted(names), start=1)}


def league_table(league: League, tasks: Sequence[TaskSpec]) -> Table:
    header = ["#", "Submission", "Mean", *(f"{spec.name} {metric_label(spec.headline)}" for spec in tasks)]
    rows: list[list[Cell]] = [
        [e.rank or "", e.submission, percent(e.mean), *(percent(e.rows[spec.name].score) for spec in tasks)]
        for e in league.entries
    ]
    return Table(header, rows, text_columns=2, title=league.title)


def division_table(board: Board, task: TaskBoard, division: Division, *, costs: bool = True) -> Table:
    headline, *others = shown_metrics(task.sample, task.spec)
    gains = [board.gain(row.result) for row in division.rows]
    timed = costs and any(_timed(row.result) for row in division.rows)
    keys = machines(board)
    header = ["#", "Submission", "Method", metric_label(headline), "95% interval"]
    header += ["Against baseline"] * any(gains) + [*map(metric_label, others), "Coverage"]
    header += ["Items/s", "Scaled"] * timed
    rows = []
    for row, gain in zip(division.rows, gains, strict=True):
        result = row.result
        cells = [row.place, result.submission, result.method, percent(row.score)]
        cells += [bounds(result.intervals.get(result.headline)), *[marked_gain(gain)] * any(gains)]
        cells += [*(percent(result.metrics.get(name)) for name in others), percent(result.coverage)]
        rows.append(cells + [_speed(result, keys), rate(scaled_rate(result))] * timed)
    return Table(header, rows, text_columns=3, title=division.title)


def published_table(spec: TaskSpec) -> Table:
    names = list(dict.fromkeys(name for row in spec.published for name in row.metrics))
    rows = [
        [row.system, row.citation, row.track]
        + [percent(row.metrics[name]) if name in row.metrics else "" for name in names]
        for row in spec.published
    ]
    return Table(["System", "Source", "Track", *map(metric_label, names)], rows, text_columns=3)


def published_notes(spec: TaskSpec) -> list[str]:
    """Each note once, with the systems that it is about unless it is about all of them."""
    notes = []
    for note in dict.fromkeys(row.note for row in spec.published if row.note):
        systems = [row.system for row in spec.published if row.note == note]
        notes.append(note if len(systems) == len(spec.published) else f"{'; '.join(systems)}: {note}")
    return notes


def gains_table(gains: Sequence[Gain]) -> Table:
    header = ["Submission", "Baseline", "Track", "Method", "Before", "After", "Change", "p"]
    rows = [
        [g.result.submission, g.baseline.submission, g.result.track, g.result.method]
        + [percent(result.metrics[result.headline]) for result in (g.baseline, g.result)]
        + [marked_gain(g), p_value(g.p)]
        for g in gains
    ]
    return Table(header, rows, text_columns=4)


def marked_gain(gain: Gain | None) -> str:
    return "" if gain is None else signed(gain.difference) + "†" * gain.significant


def long_table(board: Board) -> Table:
    """A row per result and metric, with figures as fractions: the shape that a pivot table takes."""
    header = ["task", "track", "vocabulary", "submission", "method", "rank", "tied", "unranked", "metric"]
    header += ["value", "low", "high", "items", "coverage", "items_per_second", "scaled", "hardware"]
    rows = []
    for row in board.rows:
        result = row.result
        speed = result.throughput.items_per_second if result.throughput else None
        named = [result.task, result.track, result.vocabulary, result.submission, result.method]
        placed = [row.rank, "yes" if row.tied else None, row.unranked]
        run = [result.items, result.coverage, speed, scaled_rate(result), result.provenance.hardware]
        for name, value in result.metrics.items():
            cells = [*named, *placed, name, value, *(result.intervals.get(name) or (None, None)), *run]
            rows.append([cell if isinstance(cell, str | int | float) else "" for cell in cells])
    return Table(header, rows)


def _timed(result: Result) -> bool:
    return result.throughput is not None and result.submission != FLOORS


def _speed(result: Result, keys: dict[str, str]) -> str:
    if not (result.throughput and _timed(result)):
        return rate(None)
    about = "≈" * result.throughput.sampled
    return f"{about}{rate(result.throughput.items_per_second)} {keys[result.provenance.hardware]}"
