"""The tables that `run`, `score` and `leaderboard` print."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lexprobe.leaderboards import tables
from lexprobe.leaderboards.overall import Overall, run_overall
from lexprobe.leaderboards.standings import RankGroup, ResultRow, TaskBoard, run_boards
from lexprobe.protocols import Evaluation
from lexprobe.records import FLOORS
from lexprobe.rendering.tables import as_text, printable, wrapped
from lexprobe.scoring.task import TaskSpec


def results_table(evaluations: Sequence[Evaluation], tasks: Mapping[str, TaskSpec]) -> str:
    """Per task, every model's rows in one ranked table; with several models and tasks, their means too."""
    boards = run_boards(evaluations, tasks)
    models = {evaluation.result.submission for evaluation in evaluations} - {FLOORS}
    blocks = [_task_text(board, sorted(models)) for board in boards]
    if (standing := run_overall(boards)).groups:
        blocks.append(overall_text(standing))
    if any(row.tied for board in boards for row in board.rows):
        blocks.append("= marks a tie: a paired test can't tell the row from the best one of that rank.")
    return "\n\n".join(blocks)


def overall_text(standing: Overall) -> str:
    """The interval gives way to the tasks' scores."""
    blocks = []
    for group in standing.groups:
        table = tables.overall_table(group, standing.tasks).without("95% interval")
        blocks.append(as_text(replace(table, title=f"overall: {group.title}")))
    if standing.incomplete:
        blocks.append(wrapped(f"Incomplete, so without an overall rank: {', '.join(standing.incomplete)}"))
    return "\n\n".join(blocks)


def _task_text(board: TaskBoard, models: Sequence[str]) -> str:
    """All of its rank groups are drawn as one table, so that their columns line up."""
    title = f"{board.task}: {board.extent}"
    table = tables.task_table(board, RankGroup[ResultRow]("", board.rows))
    table = table.with_column("Items/s", [tables.speed(row.result) for row in board.rows])
    if len(models) <= 1:
        title, table = ", ".join([title, *models]), table.without("Submission")
    lines = as_text(table).splitlines()
    position = len(lines) - len(board.rows)
    for group in board.groups:
        lines.insert(position, f"{group.title}:")
        position += len(group.rows) + 1
    return "\n".join([printable(title), *lines, wrapped(board.untested_note)]).rstrip()
