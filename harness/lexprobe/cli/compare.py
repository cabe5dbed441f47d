"""lexprobe compare."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from lexprobe.cli import options as o
from lexprobe.cli.leaderboard import Csv, Latex, Metrics


def compare(
    base: Annotated[str, Argument(metavar="BASE", help="A submission's name or an --out folder.")],
    others: Annotated[
        list[str], Argument(metavar="OTHER...", help="Likewise. NAME:METHOD on both sides compares methods.")
    ],
    task: Annotated[list[str] | None, Option("--task", "-t", help="Only this task. Repeatable.")] = None,
    method: Annotated[
        list[str] | None, Option("--method", "-m", help="Only this method. Repeatable.")
    ] = None,
    details: Annotated[bool, Option("--details", help="Print every method, metric and breakdown.")] = False,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit 1 on a significant loss in a headline score.")
    ] = False,
    margin: Annotated[
        float | None,
        Option(metavar="POINTS", min=0, help="With --fail-if-worse: allow losses up to this size."),
    ] = None,
    as_json: o.Json = False,
    html: Annotated[Path | None, Option(metavar="DIR", help="Write a report into this folder.")] = None,
    csv: Csv = None,
    latex: Latex = None,
    metric: Metrics = None,
    submissions: o.Submissions = Path("submissions"),
) -> None:
    """Say whether runs are better than a base, by paired tests. It needs no model."""
    from lexprobe.api.compare import compare
    from lexprobe.comparison.tables import score_name
    from lexprobe.errors import LexprobeError
    from lexprobe.progress import notice, print_output
    from lexprobe.rendering.numbers import signed

    if margin is not None and not fail_if_worse:
        raise LexprobeError("--margin is the loss that --fail-if-worse allows. Add --fail-if-worse.")
    comparison = compare(
        base,
        *others,
        tasks=task or [],
        methods=method or [],
        submissions=submissions,
        html=html,
        csv=csv,
        latex=latex,
        metrics=metric or [],
    )
    if as_json:
        print_output(json.dumps(comparison.model_dump(mode="json"), indent=2))
    else:
        print_output(comparison.details() if details else str(comparison))
    if fail_if_worse and (losses := comparison.losses((margin or 0.0) / 100)):
        for loss in losses:
            notice(
                f"Worse: {loss.label}, {signed(loss.verdict.difference)} in {score_name(loss, loss.headline)}"
            )
        raise Exit(1)
