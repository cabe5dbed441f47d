"""The table that `run` and `score` print."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import fill

from lexprobe.leaderboards.standings import Contest, Overall, Row, contests, run_overall
from lexprobe.leaderboards.tables import league_table
from lexprobe.protocols import Evaluation
from lexprobe.records import FLOORS, Result
from lexprobe.rendering.numbers import bounds, extent, metric_label, percent, rate, shown_metrics
from lexprobe.rendering.tables import Table, as_text, printable
from lexprobe.scoring.task import TaskSpec

WIDTH = 100


def results_table(evaluations: Sequence[Evaluation], tasks: Mapping[str, TaskSpec]) -> str:
    """Per task, every model's rows in one ranked table; with several models and tasks, their means too."""
    rows = [Row.of(evaluation.result, evaluation.items) for evaluation in evaluations]
    several = len({row.result.submission for row in rows} - {FLOORS}) > 1
    ranked = contests(rows, tasks)
    blocks = [_task_block(contest, several) for contest in ranked]
    if (standing := run_overall(ranked)).leagues:
        blocks.append(overall_table(standing))
    if any(row.tied for contest in ranked for row in contest.rows):
        blocks.append("= marks a tie: a paired test can't tell the row from the best one of that rank.")
    return "\n\n".join(blocks)


def overall_table(standing: Overall) -> str:
    """The means and each task's score. The interval gives way to them."""
    blocks = []
    for league in standing.leagues:
        table = league_table(league, standing.tasks)
        kept = [column for column, name in enumerate(table.header) if name != "95% interval"]
        blocks.append(in_pieces(replace(_columns(table, kept), title=f"overall: {league.title}")))
    if standing.incomplete:
        names = ", ".join(standing.incomplete)
        blocks.append(wrapped(f"Incomplete, so without an overall rank: {names}"))
    return "\n\n".join(blocks)


def wrapped(text: str, indent: str = "") -> str:
    return fill(
        printable(text), WIDTH, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
    )


def fitted(table: Table, keep: int, tail: int = 0) -> str:
    """Drop columns from the right until the table fits, but none of the first `keep` or the last `tail`."""
    count = len(table.header)
    for end in range(count - tail, keep - 1, -1):
        if _fits(text := as_text(_columns(table, [*range(end), *range(count - tail, count)]))):
            break
    return text


def in_pieces(table: Table) -> str:
    """A wide table as several, one under another, that repeat its text columns."""
    named, figures = range(table.text_columns), range(table.text_columns, len(table.header))
    for count in range(1, len(figures) + 1):
        step = -(-len(figures) // count)
        starts = range(0, len(figures), step)
        pieces = [as_text(_columns(table, [*named, *figures[n : n + step]])) for n in starts]
        if all(map(_fits, pieces)):
            break
    return f"{wrapped(table.title)}\n" + "\n\n".join(pieces)


def _columns(table: Table, columns: Sequence[int]) -> Table:
    rows = [[row[column] for column in columns] for row in table.rows]
    return Table([table.header[column] for column in columns], rows, table.text_columns)


def _fits(text: str) -> bool:
    return max(map(len, text.splitlines())) <= WIDTH


def _task_block(contest: Contest, several: bool) -> str:
    first = min((row.result for row in contest.rows), key=lambda result: result.submission == FLOORS)
    headline, *others = shown_metrics(first, contest.spec)
    groups = contest.divisions
    header = ["#", *["model"] * several, "method", metric_label(headline), "95% CI"]
    cells = [_cells(row, others, several) for group in groups for row in group.rows]
    table = Table([*header, *map(metric_label, others), "cover", "items/s"], cells, text_columns=2 + several)
    lines = fitted(table, len(header), tail=2).splitlines()
    top, body = lines[: -len(cells)], lines[-len(cells) :]
    block = [printable(_title(first, several)), *top]
    for group in groups:
        block += [f"{group.title}:", *body[: len(group.rows)]]
        del body[: len(group.rows)]
    return "\n".join(block)


def _title(result: Result, several: bool) -> str:
    named = not several and result.submission != FLOORS
    return f"{result.task}: {extent(result)}" + f", {result.submission}" * named


def _cells(row: Row, others: Sequence[str], several: bool) -> list[str]:
    result = row.result
    floor = result.submission == FLOORS
    return [
        "" if floor else row.place,
        *["" if floor else result.submission] * several,
        result.method,
        percent(row.score),
        bounds(result.intervals.get(result.headline)),
        *(percent(result.metrics.get(name)) for name in others),
        percent(result.coverage),
        rate(result.throughput.items_per_second) if result.throughput and not floor else "",
    ]
