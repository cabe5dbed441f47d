"""The report that `compare --html` writes, and the site's page for a submission against its baseline."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from markupsafe import Markup

from lexprobe.comparison import tables
from lexprobe.comparison.comparing import Comparison, matches
from lexprobe.comparison.runs import Side
from lexprobe.comparison.terms import terms_of
from lexprobe.rendering.numbers import metric_label
from lexprobe.rendering.pages import Page, render, write_pages
from lexprobe.rendering.plots import layer_plot
from lexprobe.results.listings import Listing, changes_listing


def write_comparison_report(folder: Path, comparison: Comparison, sides: Sequence[Side]) -> Path:
    return write_pages(folder, comparison_page("comparison.html", comparison, list(_listings(sides))))


def comparison_page(
    name: str, comparison: Comparison, listings: Sequence[Listing] = (), home: str = ""
) -> Page:
    labels = {c.other: c.label for c in sorted(comparison.contrasts, key=lambda c: len(c.runs))}
    named = ", ".join(labels.values()) if len(labels) <= 2 else f"{len(labels)} models"
    return render(
        name,
        "comparison.html",
        title=f"{named} against {comparison.base}",
        home=home,
        comparison=comparison,
        labels=labels,
        blocks=[
            (block, _layer_plot(block)) for block in tables.blocks(comparison.base, comparison.contrasts)
        ],
        tables=tables,
        listings=listings,
    )


def _layer_plot(block: tables.Block) -> Markup | None:
    lines = {block.base: {n: change.base for c in block.contrasts for n, change in c.layers.items()}}
    lines |= {c.label: {n: change.score for n, change in c.layers.items()} for c in block.contrasts}
    return layer_plot(lines, metric_label(block.first.headline))


def _listings(sides: Sequence[Side]) -> Iterator[Listing]:
    for group in matches(sides[0], sides[1:]):
        for match in group:
            for name, run in match.runs.items():
                title = f"{name}: {run.result.task} by {run.result.method}"
                yield changes_listing(title, match.base, run, terms_of(match.base, run))
