"""The leaderboard as a static site: an index, a page per submission, and one per tuned model's change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from lexprobe.comparison.comparing import compare_sides
from lexprobe.comparison.page import comparison_page
from lexprobe.comparison.runs import Side, by_seed
from lexprobe.leaderboards import tables
from lexprobe.leaderboards.board import Board
from lexprobe.leaderboards.details import Details, layer_plots
from lexprobe.leaderboards.standings import Contest
from lexprobe.records import FLOORS
from lexprobe.rendering.numbers import metric_label
from lexprobe.rendering.pages import Page, is_ours, render, write_pages
from lexprobe.rendering.plots import Point, speed_plot
from lexprobe.rendering.tables import Table
from lexprobe.results.store import file_name, result_path

INDEX = "index.html"
_SUBMISSION, _CHANGE = "submission-", "change-"

Links = Mapping[str, Mapping[str, str]]


def write_site(folder: Path, board: Board) -> Path:
    """The pages of submissions that are gone are removed."""
    names = list(dict.fromkeys([*board.submissions, *(row.result.submission for row in board.rows)]))
    addresses = {name: quote(_page_name(_SUBMISSION, name)) for name in names}
    changes = dict(_change_pages(board))
    links = {
        "Submission": addresses,
        "Baseline": addresses,
        "Comparison": {name: quote(page.name) for name, page in changes.items()},
        "Task": {contest.task: f"{INDEX}#task-{quote(contest.task)}" for contest in board.contests},
    }
    pages = [_index(board, links), *(_submission_page(board, name, links) for name in names)]
    pages += dict.fromkeys(changes.values())
    index = write_pages(folder, *pages)
    for prefix in (_SUBMISSION, _CHANGE):
        for gone in set(folder.glob(f"{prefix}*.html")) - {folder / page.name for page in pages}:
            if is_ours(gone):
                gone.unlink()
    return index


def _page_name(prefix: str, submission: str) -> str:
    return f"{prefix}{file_name(submission)}.html"


def _index(board: Board, links: Links) -> Page:
    return render(
        INDEX,
        "index.html",
        title="Leaderboard",
        board=board,
        tables=tables,
        keys=tables.machines(board.rows),
        contests=[(contest, _speed_plot(contest)) for contest in board.contests],
        links=links,
    )


def _speed_plot(contest: Contest) -> Markup | None:
    several = len({row.result.method for row in contest.rows if row.result.submission != FLOORS}) > 1
    groups = {
        division.title: [
            Point(r.submission + f", {r.method}" * several, speed, row.score, r.intervals.get(r.headline))
            for row in division.rows
            if (speed := tables.scaled_rate(r := row.result)) and row.score is not None and not row.stale
        ]
        for division in contest.divisions
    }
    unit = f"Items per second at {tables.REFERENCE_GFLOPS} GFLOP/s"
    return speed_plot(groups, metric_label(contest.sample.headline), unit)


def _submission_page(board: Board, name: str, links: Links) -> Page:
    submission = board.submissions.get(name)
    by_task = defaultdict(list)
    for row in board.rows:
        if row.result.submission == name:
            by_task[row.result.task].append(row.result)
    fields = submission.model_dump(exclude_none=True, exclude={"description"}) if submission else {}
    fields |= {f"inject: {key}": value for key, value in fields.pop("inject", {}).items()}
    return render(
        _page_name(_SUBMISSION, name),
        "submission.html",
        title=name,
        home=INDEX,
        description="What can be scored with no model."
        if name == FLOORS
        else submission and submission.description,
        baseline=submission and submission.baseline,
        fields=Table(
            ["Key", "Value"], [[key, str(value)] for key, value in fields.items()], 2, "From submission.yaml"
        ),
        results=tables.submission_table(board, name),
        stale=tables.stale_table([row for row in board.rows if row.result.submission == name]),
        layers=layer_plots([result for results in by_task.values() for result in results]),
        details={task: Details.of(results) for task, results in by_task.items()},
        links=links,
    )


def _change_pages(board: Board) -> Iterator[tuple[str, Page]]:
    """Each submission's page against its baseline. Those that differ only in their seed share one."""
    by_baseline = defaultdict(list)
    for name, baseline in {gain.result.submission: gain.baseline.submission for gain in board.gains}.items():
        by_baseline[baseline].append(_side(board, name))
    for baseline, sides in by_baseline.items():
        for group in by_seed(sides).values():
            comparison = compare_sides(_side(board, baseline), group, words=False)
            page = comparison_page(_page_name(_CHANGE, group[0].name), comparison, home=INDEX)
            yield from ((side.name, page) for side in group)


def _side(board: Board, name: str) -> Side:
    folder = board.root / name
    current = [row.result for row in board.rows if row.result.submission == name and not row.stale]
    return Side(name, [(result, result_path(folder, result)) for result in current], folder)
