"""A comparison's tables, for a terminal, a paper or a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from lexprobe.reporting.contrasts import Change, Contrast, MetricChange, Mover
from lexprobe.reporting.figures import UNDEFINED, bounds, metric_label, p_value, percent, signed
from lexprobe.reporting.tables import Table, as_csv, as_latex, as_text
from lexprobe.reporting.terminal import fitted, wrapped

LISTED_PARTS = 8
"""Of a tag with more values, a terminal shows those that changed most."""
LISTED_MOVERS = 5
KEY = (
    "† p < 0.05 in a paired randomisation test, with Holm's correction over all {tests} tests. "
    "Intervals are paired and uncorrected; ± is the standard deviation over seeds."
)


def by_row(contrasts: Sequence[Contrast]) -> dict[str, list[Contrast]]:
    """The contrasts of each task and method, under a title."""
    groups = defaultdict(list)
    for c in contrasts:
        cut = f", {c.split} split" * (c.split != "test") + ", cut by --limit" * (c.limit is not None)
        groups[f"{c.task} by {c.method}: {c.items:,} items{cut}"].append(c)
    return groups


def key(contrasts: Sequence[Contrast]) -> str:
    return KEY.format(tests=sum(change.p is not None for c in contrasts for change in c.metrics.values()))


def scores_table(base: str, title: str, contrasts: Sequence[Contrast]) -> Table:
    """The table to publish: a row per system and a column per metric."""
    first = contrasts[0].metrics
    rows = [[base, *(percent(change.base) for change in first.values())]]
    rows += [[c.other, *(score(m) + mark(m) for m in c.metrics.values())] for c in contrasts]
    return Table(["model", *map(metric_label, first)], rows, title=title)


def score(change: Change) -> str:
    return percent(change.score) + ("" if change.spread is None else f" ± {percent(change.spread)}")


def mark(change: MetricChange) -> str:
    return "†" * change.significant


def movement(mover: Mover) -> str:
    ranks = [UNDEFINED if rank is None else str(rank) for rank in (mover.before, *mover.after)]
    return f"{ranks[0]}→{'/'.join(ranks[1:])}"


def movement_unit(contrast: Contrast) -> str:
    return "distance from the gold rank" if contrast.headline == "spearman" else "rank of the first hit"


def comparison_text(base: str, contrasts: Sequence[Contrast], notes: Sequence[str]) -> str:
    """The details first, so that the tables to publish are what stays on the screen."""
    groups = by_row(contrasts)
    blocks = [_details(base, title, contrast) for title, group in groups.items() for contrast in group]
    blocks += [fitted(scores_table(base, title, group), 2) for title, group in groups.items()]
    return "\n\n".join([*blocks, "\n".join(map(wrapped, [key(contrasts), *(f"Note: {n}" for n in notes)]))])


def comparison_latex(base: str, contrasts: Sequence[Contrast]) -> str:
    tables = [as_latex(scores_table(base, title, group)) for title, group in by_row(contrasts).items()]
    return "\n\n".join([f"% Needs \\usepackage{{booktabs}}.\n% {key(contrasts)}", *tables]) + "\n"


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
            rows.append([c.task, c.method, base, c.other, *names, *("" if f is None else f for f in figures)])
    return as_csv(Table(header, rows))


def _details(base: str, title: str, contrast: Contrast) -> str:
    rows = [
        [metric_label(name), *_cells(m), p_value(m.p_holm) + mark(m)] for name, m in contrast.metrics.items()
    ]
    rows += _part_rows(contrast)
    table = Table(["", "base", "other", "change", "95% CI", "p (Holm)"], rows)
    lines = [wrapped(f"{contrast.other} against {base}, {title}"), as_text(table)]
    return "\n".join([*lines, *map(wrapped, _remarks(contrast))])


def _cells(change: Change) -> list[str]:
    return [percent(change.base), score(change), signed(change.difference), bounds(change.interval)]


def _part_rows(contrast: Contrast) -> Iterator[list[str]]:
    label = metric_label(contrast.headline)
    for tag, parts in contrast.parts.items():
        shown = list(parts)
        if len(shown) > LISTED_PARTS:
            shown.sort(key=lambda value: -(parts[value].difference or 0))
            shown = shown[:2] + shown[-2:]
        for value in shown:
            count = f" ({parts[value].items:,})" * (parts[value].items < contrast.items)
            yield [f"{label}, {tag}: {value}{count}", *_cells(parts[value]), ""]


def _remarks(contrast: Contrast) -> Iterator[str]:
    if layers := [(n, c.difference) for n, c in contrast.layers.items() if c.difference is not None]:
        gains = ", ".join(f"{layer}:{signed(difference)}" for layer, difference in layers)
        yield f"{metric_label(contrast.headline)} change by layer, on development data: {gains}"
    if contrast.gold_in_training is not None:
        yield f"Gold pairs that were among the training pairs: {percent(contrast.gold_in_training)}%"
    for verb, movers in (("Rose", contrast.rose), ("Fell", contrast.fell)):
        if movers:
            listed = ", ".join(f"{mover.term} {movement(mover)}" for mover in movers[:LISTED_MOVERS])
            yield f"{verb} most ({movement_unit(contrast)}): {listed}"
