"""A comparison for a paper and for a spreadsheet."""

from collections.abc import Sequence

from lexprobe.comparison import tables
from lexprobe.comparison.contrasts import Change, Contrast, MetricChange
from lexprobe.rendering.latex import chosen_metrics, latex_file
from lexprobe.rendering.tables import Table, as_csv


def comparison_latex(base: str, contrasts: Sequence[Contrast], metrics: Sequence[str] = ()) -> str:
    """A table per system. Its rows are the verdict's scores, or the named metrics on the same tasks."""
    main = [contrast for contrast in contrasts if contrast.display.main]
    chosen = chosen_metrics(metrics, {name for contrast in main for name in contrast.metrics})
    floats = []
    for group in tables.by_system(main).values():
        rows = [
            [tables.score_name(c, name), *tables.change_cells(c.metrics[name])]
            for c in group
            for name in chosen or [c.headline]
            if name in c.metrics
        ]
        [label] = tables.system_labels(group).values()
        caption = (
            f"{label} against {base}, in percent, with the paired 95% interval of each change. "
            "† marks p < 0.05 in a paired randomisation test, after Holm's correction."
        )
        if any(len(c.runs) > 1 for c in group):
            caption += f" {tables.SEEDS_KEY}"
        if any(c.verdict.outcome == "untested" for c in group):
            caption += " A task with five groups or fewer can't be tested."
        floats.append(Table(["Score", *tables.change_columns(base, label)], rows, title=caption))
    return latex_file(floats)


def comparison_csv(base: str, contrasts: Sequence[Contrast]) -> str:
    """A row per metric and per part, with figures as fractions."""
    header = ["task", "method", "base", "other", "metric", "by", "part"]
    header += ["base_score", "score", "spread", "difference", "low", "high", "p", "p_holm"]
    rows = []
    for c in contrasts:
        changes: list[tuple[str, str, str, Change]] = [(name, "", "", m) for name, m in c.metrics.items()]
        changes += [(c.headline, tag, v, part) for tag, parts in c.parts.items() for v, part in parts.items()]
        changes += [(c.headline, "layer", str(layer), change) for layer, change in c.layers.items()]
        for *names, change in changes:
            figures = [change.base, change.score, change.spread, change.difference]
            figures += change.interval or (None, None)
            figures += (change.p, change.p_holm) if isinstance(change, MetricChange) else (None, None)
            rows.append([c.task, c.method, base, c.label, *names, *("" if f is None else f for f in figures)])
    return as_csv(Table(header, rows))
