"""lexprobe.compare."""

from collections.abc import Sequence
from pathlib import Path

from lexprobe.comparison.comparing import Comparison, compare_runs
from lexprobe.comparison.page import comparison_page, query_listings
from lexprobe.comparison.runs import RunSource, find_runs
from lexprobe.comparison.tables import comparison_csv, comparison_latex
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
) -> Comparison:
    """Set each of `others` against `base` on the tasks and methods that they share, or on those named.

    Each is a submission's name, a run's `out` folder, or what `evaluate` returned.
    To set two methods against each other, give both as NAME:METHOD.
    `html` names a folder for comparison.html, and `csv` and `latex` name files for the tables.
    """
    if not others:
        raise LexprobeError("compare needs a base and at least one run to set against it.")
    csv_file, latex_file, folder = export_paths(csv, latex, html)
    page = folder and folder / "comparison.html"
    if page:
        check_replaceable(page)
    base_run, *runs = find_runs([base, *others], tasks, methods, Path(submissions))
    comparison = compare_runs(base_run, runs)
    if page:
        write_pages({page: comparison_page(comparison, query_listings(base_run, runs))})
    if csv_file:
        write_atomically(csv_file, comparison_csv(comparison.base, comparison.contrasts))
    if latex_file:
        write_atomically(latex_file, comparison_latex(comparison.base, comparison.contrasts))
    for path in filter(None, (csv_file, latex_file, page)):
        notice(f"Wrote {path}")
    return comparison
