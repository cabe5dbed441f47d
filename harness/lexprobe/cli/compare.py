"""lexprobe compare."""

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
    from lexprobe.comparison.comparing import chosen_sides, compare_sides
    from lexprobe.comparison.tables import comparison_csv, comparison_latex
    from lexprobe.files import write_atomically
    from lexprobe.progress import notice

    sides = chosen_sides([base, *others], task or [], method or [], submissions)
    comparison = compare_sides(sides[0], sides[1:])
    print(comparison.model_dump_json(indent=2) if as_json else comparison)
    for path, render in ((csv, comparison_csv), (latex, comparison_latex)):
        if path:
            write_atomically(path, render(comparison.base, comparison.contrasts))
            notice(f"Wrote {path}")
    if html:
        from lexprobe.comparison.page import write_comparison_report

        notice(f"Wrote {write_comparison_report(html, comparison, sides)}")
