"""lexprobe leaderboard."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from lexprobe.cli import options as o

Csv = Annotated[Path | None, Option(metavar="FILE", help="Write the figures as CSV, a row per metric.")]
Latex = Annotated[Path | None, Option(metavar="FILE", help="Write the tables as LaTeX.")]


def leaderboard(
    check: Annotated[
        bool, Option("--check", help="Recompute every figure from its items, and exit 1 on a difference.")
    ] = False,
    as_json: o.Json = False,
    html: Annotated[Path | None, Option(metavar="DIR", help="Write a static site into this folder.")] = None,
    csv: Csv = None,
    latex: Latex = None,
    submissions: o.Submissions = Path("submissions"),
) -> None:
    """Write leaderboard.md from the submissions. With an option, do only what it says."""
    from lexprobe.files import write_atomically
    from lexprobe.leaderboards.board import listed_results, read_board
    from lexprobe.leaderboards.exports import leaderboard_csv, leaderboard_latex
    from lexprobe.leaderboards.markdown import leaderboard_path, write_leaderboard
    from lexprobe.leaderboards.terminal import overall_table
    from lexprobe.progress import notice
    from lexprobe.scoring.catalog import all_tasks
    from lexprobe.submissions.staleness import stale_reason

    if check:
        _check(submissions)
    if html or csv or latex:
        board = read_board(submissions, all_tasks(), stale_reason)
        for path, render in ((csv, leaderboard_csv), (latex, leaderboard_latex)):
            if path:
                write_atomically(path, render(board))
                notice(f"Wrote {path}")
        if html:
            from lexprobe.leaderboards.site import write_site

            notice(f"Wrote {write_site(html, board)}")
    if as_json:
        print(
            json.dumps([result.model_dump(mode="json") for result in listed_results(submissions)], indent=2)
        )
    elif not (check or html or csv or latex):
        board = write_leaderboard(submissions)
        print(overall_table(board.overall))
        stale = sum(row.stale is not None for row in board.rows)
        notice(f"Wrote {leaderboard_path(submissions)}: {len(board.rows)} rows, {stale} of them stale")


def _check(submissions: Path) -> None:
    from lexprobe.leaderboards.checking import leaderboard_problems
    from lexprobe.methods.catalog import find_method
    from lexprobe.progress import notice
    from lexprobe.rendering.tables import printable
    from lexprobe.scoring.catalog import all_tasks
    from lexprobe.submissions.staleness import stale_reason

    problems = leaderboard_problems(submissions, all_tasks(), stale_reason, find_method)
    for problem in problems:
        notice(printable(problem))
    if problems:
        raise Exit(1)
    notice("Every figure follows from its items, and leaderboard.md is up to date.")
