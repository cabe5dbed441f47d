"""The table that `run` and `score` print."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lexprobe.records import FLOORS, Result
from lexprobe.reporting.figures import bounds, metric_label, percent, rate, shown_metrics
from lexprobe.reporting.standings import Overall, Row, divisions, overall
from lexprobe.reporting.tables import Table, as_text, printable
from lexprobe.scoring.task import TaskSpec

WIDTH = 100


def results_table(results: Sequence[Result], tasks: Mapping[str, TaskSpec]) -> str:
    """Per task, every model's rows in one ranked table; with several models and tasks, their means too."""
    by_task = defaultdict(list)
    for result in results:
        by_task[result.task].append(Row(result))
    several = len({result.submission for result in results} - {FLOORS}) > 1
    blocks = [_task_block(rows, tasks.get(task), several) for task, rows in by_task.items()]
    if several and len(by_task) > 1:
        specs = [tasks[task] for task in by_task if task in tasks]
        blocks += _overall_blocks(overall(map(Row, results), specs))
    return "\n\n".join(blocks)


def _task_block(rows: Sequence[Row], spec: TaskSpec | None, several: bool) -> str:
    first = min((row.result for row in rows), key=lambda result: result.submission == FLOORS)
    headline, *others = shown_metrics(first, spec)
    groups = divisions(rows)

    def lines(others: Sequence[str]) -> list[str]:
        header = ["#", *["model"] * several, "method", metric_label(headline), "95% interval"]
        header += [*map(metric_label, others), "cover", "items/s"]
        cells = [_cells(row, others, several) for group in groups for row in group.rows]
        return as_text(Table(header, cells, text_columns=2 + several)).splitlines()

    while others and max(map(len, lines(others))) > WIDTH:
        others.pop()
    header, rule, *body = lines(others)
    block = [printable(_title(first, several)), header, rule]
    for group in groups:
        block += [f"{group.title}:", *body[: len(group.rows)]]
        del body[: len(group.rows)]
    return "\n".join(block)


def _title(result: Result, several: bool) -> str:
    parts = [f"{result.task}: {result.items:,} items"]
    parts += [f"{result.split} split"] * (result.split != "test")
    parts += ["cut by --limit"] * (result.limit is not None)
    parts += [result.submission] * (not several and result.submission != FLOORS)
    return ", ".join(parts)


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


def _overall_blocks(standing: Overall) -> list[str]:
    """Only the means: a column per task would not fit, and the tables above hold those scores."""
    blocks = [
        as_text(
            Table(
                ["#", "model", "mean headline score"],
                [[entry.rank or "", entry.submission, percent(entry.mean)] for entry in league.entries],
                text_columns=2,
                title=f"overall: {league.title}",
            )
        )
        for league in standing.leagues
    ]
    if blocks and standing.incomplete:
        names = ", ".join(entry.submission for entry in standing.incomplete)
        blocks.append(printable(f"No overall rank without the first method on every task: {names}"))
    return blocks
