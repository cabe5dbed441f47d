"""The leaderboard as a static site: an index, a page per submission, and one per tuned model's change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from lexprobe.comparison.comparing import compare_runs
from lexprobe.comparison.page import comparison_page
from lexprobe.comparison.runs import Run, StoredResult, by_seed
from lexprobe.leaderboards import tables
from lexprobe.leaderboards.board import Leaderboard
from lexprobe.leaderboards.details import Details, layer_plots
from lexprobe.leaderboards.standings import ResultRow, TaskBoard
from lexprobe.records import FLOORS
from lexprobe.rendering.numbers import metric_label
from lexprobe.rendering.pages import is_lexprobe_page, render, write_pages
from lexprobe.rendering.plots import Plot, Point, speed_plot
from lexprobe.rendering.tables import Table
from lexprobe.results.store import file_name, result_path

INDEX = "index.html"

Links = Mapping[str, Mapping[str, str]]
"""By a column's heading and then a cell's text, the address that the cell links to."""


def write_site(folder: Path, board: Leaderboard) -> None:
    """The pages of submissions that are gone are removed."""
    rows: dict[str, list[ResultRow]] = {name: [] for name in board.submissions}
    for row in board.rows:
        rows.setdefault(row.result.submission, []).append(row)
    pages: dict[str, str] = {}
    change_links: dict[str, str] = {}
    for base, seeds in _baseline_pairs(board, rows):
        page_name = _page_name("change", seeds[0].name)
        pages[page_name] = comparison_page(compare_runs(base, seeds, published=True), home=INDEX)
        change_links |= {run.name: quote(page_name) for run in seeds}
    addresses = {name: quote(_page_name("submission", name)) for name in rows}
    links = {
        "Submission": addresses,
        "Baseline": addresses,
        "Comparison": change_links,
        "Task": {task.task: f"{INDEX}#task-{quote(task.task)}" for task in board.tasks},
    }
    pages |= {
        _page_name("submission", name): _submission_page(board, name, rows[name], links) for name in rows
    }
    pages[INDEX] = render(
        "index.html",
        title="Leaderboard",
        board=board,
        tables=tables,
        keys=tables.hardware_keys(board.rows),
        speed_plot=_speed_plot,
        links=links,
    )
    write_pages({folder / name: page for name, page in pages.items()})
    for path in [*folder.glob("submission-*.html"), *folder.glob("change-*.html")]:
        if path.name not in pages and is_lexprobe_page(path):
            path.unlink()


def _page_name(kind: str, submission: str) -> str:
    return f"{kind}-{file_name(submission)}.html"


def _speed_plot(task: TaskBoard) -> Plot | None:
    several_methods = len({row.result.method for row in task.rows if row.result.submission != FLOORS}) > 1
    series = defaultdict(list)
    for group in task.groups:
        for row in group.rows:
            result, speed = row.result, tables.scaled_rate(row.result)
            name = f"{result.submission}, {result.method}" if several_methods else result.submission
            if speed and speed > 0 and row.score is not None and not row.stale:
                series[group.title].append(Point(speed, row.score, name, row.interval))
    unit = f"Items per second at {tables.REFERENCE_GFLOPS} GFLOP/s"
    return speed_plot(series, metric_label(task.sample.headline), unit)


def _submission_page(board: Leaderboard, name: str, rows: Sequence[ResultRow], links: Links) -> str:
    config = board.submissions.get(name)
    by_task = defaultdict(list)
    for row in rows:
        by_task[row.result.task].append(row.result)
    fields = config.model_dump(exclude_none=True, exclude={"description"}) if config else {}
    fields |= {f"inject: {key}": value for key, value in fields.pop("inject", {}).items()}
    field_rows = [[key, str(value)] for key, value in fields.items()]
    return render(
        "submission.html",
        title=name,
        home=INDEX,
        description="What can be scored with no model." if name == FLOORS else config and config.description,
        baseline=config and config.baseline,
        fields=Table(["Key", "Value"], field_rows, text_columns=2, title="From submission.yaml"),
        results=tables.submission_table(board, name),
        stale=tables.stale_table(rows),
        layers=layer_plots([row.result for row in rows]),
        details={task: Details.of(results) for task, results in by_task.items()},
        links=links,
    )


def _baseline_pairs(
    board: Leaderboard, rows: Mapping[str, list[ResultRow]]
) -> Iterator[tuple[Run, list[Run]]]:
    """A baseline with the submissions that name it and differ only in their seed."""

    def run(name: str) -> Run:
        folder = board.root / name
        current = [row.result for row in rows[name] if not row.stale]
        return Run(name, [StoredResult(result, result_path(folder, result)) for result in current], folder)

    by_baseline = defaultdict(list)
    for name, baseline in {gain.result.submission: gain.baseline.submission for gain in board.gains}.items():
        by_baseline[baseline].append(run(name))
    for baseline, runs in by_baseline.items():
        for seeds in by_seed(runs).values():
            yield run(baseline), seeds
