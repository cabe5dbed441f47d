"""lexprobe leaderboard."""

import json
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from lexprobe.cli import options as o

Csv = Annotated[Path | None, Option(metavar="FILE", help="Write the figures as CSV, a row per metric.")]
Latex = Annotated[Path | None, Option(metavar="FILE", help="Write the tables as LaTeX.")]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", help="For --latex: this metric in place of the headline. Repeatable."),
]


def leaderboard(
    check: Annotated[
        bool, Option("--check", help="Recompute every figure from its items, and exit 1 on a difference.")
    ] = False,
    as_json: o.Json = False,
    html: Annotated[Path | None, Option(metavar="DIR", help="Write a static site into this folder.")] = None,
    csv: Csv = None,
    latex: Latex = None,
    task: Annotated[
        list[str] | None, Option("--task", "-t", help="For --latex: only this task. Repeatable.")
    ] = None,
    metric: Metrics = None,
    repository: Annotated[
        str | None, Option(metavar="URL", help="For --html: the repository to link to.")
    ] = None,
    submissions: o.Submissions = Path("submissions"),
) -> None:
    """Write leaderboard.md from the submissions. With an option, do only what it says."""
    from lexprobe.api.leaderboard import leaderboard
    from lexprobe.leaderboards.board import listed_results
    from lexprobe.leaderboards.checking import CheckError
    from lexprobe.leaderboards.markdown import leaderboard_path
    from lexprobe.leaderboards.terminal import overall_text
    from lexprobe.progress import notice, print_output

    if check or html or csv or latex or task or metric or repository:
        try:
            leaderboard(
                submissions,
                check=check,
                html=html,
                csv=csv,
                latex=latex,
                tasks=task or [],
                metrics=metric or [],
                repository=repository,
            )
        except CheckError as error:
            notice(str(error))
            raise Exit(1) from None
        if check:
            notice("Every figure follows from its items, and leaderboard.md is up to date.")
    elif not as_json:
        board = leaderboard(submissions, write=True)
        print_output(overall_text(board.overall))
        stale = sum(row.stale is not None for row in board.rows)
        notice(f"Wrote {leaderboard_path(submissions)}: {len(board.rows)} rows, {stale} of them stale")
    if as_json:
        print_output(json.dumps([r.model_dump(mode="json") for r in listed_results(submissions)], indent=2))
