"""The leaderboard's tables for a spreadsheet and for a paper."""

from dataclasses import replace

from lexprobe.leaderboards.board import Leaderboard
from lexprobe.leaderboards.tables import overall_table, scaled_rate, task_table
from lexprobe.rendering.latex import latex_file
from lexprobe.rendering.tables import Table, as_csv


def leaderboard_csv(board: Leaderboard) -> str:
    """A row per result and metric, with figures as fractions: the shape that a pivot table takes."""
    header = ["task", "track", "vocabulary", "submission", "method", "rank", "tied", "unranked", "metric"]
    header += ["value", "low", "high", "items", "coverage", "items_per_second", "scaled", "hardware"]
    rows = []
    for row in board.rows:
        result = row.result
        per_second = result.throughput.items_per_second if result.throughput else None
        names = [result.task, result.track, result.vocabulary, result.submission, result.method]
        place = [row.rank, "untested" if row.untested else "yes" if row.tied else None, row.unranked]
        run = [result.items, result.coverage, per_second, scaled_rate(result), result.provenance.hardware]
        for name, value in result.metrics.items():
            cells = [*names, *place, name, value, *(row.intervals.get(name) or (None, None)), *run]
            rows.append([cell if isinstance(cell, str | int | float) else "" for cell in cells])
    return as_csv(Table(header, rows))


def leaderboard_latex(board: Leaderboard) -> str:
    """A tabular for each table of the leaderboard, under a comment that names it."""
    tables = [
        replace(overall_table(group, board.overall.tasks), title=f"overall: {group.title}")
        for group in board.overall.groups
    ]
    tables += [
        replace(
            task_table(task, group, board.gains),
            title=f"{task.task}: {group.title} {task.untested_note}".strip(),
        )
        for task in board.tasks
        for group in task.groups
    ]
    return latex_file(tables)
