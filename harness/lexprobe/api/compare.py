"""lexprobe.compare."""

from collections.abc import Sequence
from pathlib import Path

from lexprobe.comparison.comparing import Comparison, compare_runs
from lexprobe.comparison.exports import comparison_csv, comparison_latex
from lexprobe.comparison.page import comparison_page, query_listings
from lexprobe.comparison.runs import RunSource, find_runs
from lexprobe.errors import LexprobeError
from lexprobe.files import write_atomically
from lexprobe.progress import notice
from lexprobe.rendering.pages import check_replaceable, write_pages
from lexprobe.rendering.targets import Target, export_paths


def compare(
    base: RunSource,
    *others: RunSource,
    tasks: Sequence[str] = (),
    methods: Sequence[str] = (),
    submissions: str | Path = "submissions",
    html: Target = None,
    csv: Target = None,
    latex: Target = None,
    metrics: Sequence[str] = (),
) -> Comparison:
    """Set each of `others` against `base` on the tasks and methods that they share, or on those named.

    Each is a submission's name, a run's `out` folder, or what `evaluate` returned.
    Models of different kinds are compared by their ranking methods. To set two other methods against each
    other, give both as NAME:METHOD.
    `html` names a folder for comparison.html, and `csv` and `latex` name files for the tables.
    `metrics` take the place of the headline metrics in LaTeX.
    """
    if not others:
        raise LexprobeError("compare needs a base and at least one run to set against it.")
    if metrics and not latex:
        raise LexprobeError("--metric chooses what LaTeX output shows. Add --latex FILE, or use --details.")
    csv_file, latex_file, folder = export_paths(csv, latex, html)
    page = folder and folder / "comparison.html"
    if page:
        check_replaceable(page)
    base_run, *runs = find_runs([base, *others], tasks, methods, Path(submissions))
    comparison = compare_runs(base_run, runs)
    _refuse_uncompared(comparison, tasks)
    paper = comparison_latex(comparison.base, comparison.contrasts, metrics) if latex_file else ""
    if page:
        write_pages({page: comparison_page(comparison, query_listings(base_run, runs))})
    if csv_file:
        write_atomically(csv_file, comparison_csv(comparison.base, comparison.contrasts))
    if latex_file:
        write_atomically(latex_file, paper)
    for path in filter(None, (csv_file, latex_file, page)):
        notice(f"Wrote {path}")
    return comparison


def _refuse_uncompared(comparison: Comparison, tasks: Sequence[str]) -> None:
    """A gate on a named task must not pass because the task is missing."""
    for task in [tasks] if isinstance(tasks, str) else tasks:
        if all(contrast.task != task for contrast in comparison.contrasts):
            raise LexprobeError(
                f"{comparison.base} and the other runs have no results to compare on {task}. "
                "Score both on it, or leave that --task out."
            )
