"""lexprobe compare."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lexprobe.cli import options as o
from lexprobe.cli.leaderboard import Csv, Latex


def compare(
    base: Annotated[str, Argument(metavar="BASE", help="A submission's name or an --out folder.")],
    others: Annotated[
        list[str], Argument(metavar="OTHER...", help="Likewise. NAME:METHOD on both sides compares methods.")
    ],
    task: Annotated[list[str] | None, Option("--task", "-t", help="Only this task. Repeatable.")] = None,
    method: Annotated[
        list[str] | None, Option("--method", "-m", help="Only this method. Repeatable.")
    ] = None,
    as_json: o.Json = False,
    html: Annotated[Path | None, Option(metavar="DIR", help="Write a report into this folder.")] = None,
    csv: Csv = None,
    latex: Latex = None,
    submissions: o.Submissions = Path("submissions"),
) -> None:
    """Set runs against a base, with paired intervals and tests. It needs no model."""
    from lexprobe.api.compare import compare
    from lexprobe.progress import print_output

    comparison = compare(
        base,
        *others,
        tasks=task or [],
        methods=method or [],
        submissions=submissions,
        html=html,
        csv=csv,
        latex=latex,
    )
    print_output(json.dumps(comparison.model_dump(mode="json"), indent=2) if as_json else str(comparison))
