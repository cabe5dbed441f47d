"""A comparison's tables, for a terminal, a page, a paper or a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lexprobe.comparison.contrasts import Change, Contrast, MetricChange, Mover
from lexprobe.rendering.numbers import UNDEFINED, bounds, extent, metric_label, p_value, percent, signed
from lexprobe.rendering.tables import Cell, Estimate, Table, as_csv, as_latex


@dataclass(frozen=True)
class Block:
    """Every system's contrast with one result of the base."""

    base: str
    contrasts: Sequence[Contrast]

    @property
    def first(self) -> Contrast:
        return self.contrasts[0]

    @property
    def title(self) -> str:
        same = all(c.method == c.base_method for c in self.contrasts)
        return self.first.task + f" by {self.first.method}" * same + f": {extent(self.first)}"


def blocks(base: str, contrasts: Sequence[Contrast]) -> list[Block]:
    groups = defaultdict(list)
    for c in contrasts:
        groups[c.task, c.split, c.limit, c.base_method].append(c)
    return [Block(base, group) for group in groups.values()]


def key(contrasts: Sequence[Contrast]) -> str:
    tests = sum(change.p is not None for c in contrasts for change in c.metrics.values())
    return (
        f"† p < 0.05 in a paired randomisation test, with Holm's correction over all {tests} tests. "
        "Intervals are paired and uncorrected."
    ) + " ± is the standard deviation over seeds." * any(len(c.runs) > 1 for c in contrasts)


def scores_table(block: Block, *, tests: bool) -> Table:
    """A row per system and a column per metric. With `tests`, the evidence stands under each row."""
    base = block.first.metrics
    rows = [[block.base, *(percent(change.base) for change in base.values())]]
    for contrast in block.contrasts:
        changes = contrast.metrics.values()
        rows.append([contrast.label, *(_score(m) + _mark(m) * (not tests) for m in changes)])
        if tests:
            rows.append(["  change", *(signed(m.difference) + _mark(m) for m in changes)])
            rows.append(["  95% interval", *(bounds(m.interval) for m in changes)])
            rows.append(["  p, Holm", *(p_value(m.p_holm) for m in changes)])
    return Table(["Model", *map(metric_label, base)], rows, title=block.title)


def headlines_table(contrasts: Sequence[Contrast]) -> Table:
    """One system's headline metric on each task."""
    rows = [[c.task, c.method, metric_label(c.headline), *_tested(c.metrics[c.headline])] for c in contrasts]
    return Table(["Task", "Method", "Metric", *_TESTED], rows, text_columns=3)


def metrics_table(contrast: Contrast) -> Table:
    rows = [[metric_label(name), *_tested(change)] for name, change in contrast.metrics.items()]
    return Table(["Metric", *_TESTED], rows)


def parts_table(contrast: Contrast, parts: Mapping[str, Sequence[str]]) -> Table:
    """The headline metric on the given values of the given tags."""
    rows: list[list[Cell]] = [
        [tag, value, f"{contrast.parts[tag][value].items:,}", *_changed(contrast.parts[tag][value])]
        for tag, values in parts.items()
        for value in values
    ]
    return Table([f"{metric_label(contrast.headline)} by", "Part", "Items", *_CHANGED], rows, text_columns=2)


def remarks(contrast: Contrast, movers: int) -> Iterator[str]:
    if contrast.gold_in_training is not None:
        yield f"Gold pairs that were among the training pairs: {percent(contrast.gold_in_training)}%"
    unit = "ranks off the gold rank" if contrast.headline == "spearman" else "rank of the first hit"
    for verb, moved in (("Rose", contrast.rose), ("Fell", contrast.fell)):
        if moved:
            yield f"{verb} most ({unit}): {', '.join(map(_movement, moved[:movers]))}"


def comparison_latex(base: str, contrasts: Sequence[Contrast]) -> str:
    tables = [as_latex(scores_table(block, tests=False)) for block in blocks(base, contrasts)]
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
            rows.append([c.task, c.method, base, c.label, *names, *("" if f is None else f for f in figures)])
    return as_csv(Table(header, rows))


_CHANGED = ("Base", "Other", "Change", "95% interval")
_TESTED = (*_CHANGED, "p, Holm")


def _changed(change: Change, mark: str = "") -> list[Cell]:
    drawn = Estimate(bounds(change.interval), change.difference, change.interval)
    return [percent(change.base), _score(change), signed(change.difference) + mark, drawn]


def _tested(change: MetricChange) -> list[Cell]:
    return [*_changed(change, _mark(change)), p_value(change.p_holm)]


def _score(change: Change) -> str:
    return percent(change.score) + ("" if change.spread is None else f" ± {percent(change.spread)}")


def _mark(change: MetricChange) -> str:
    return "†" * change.significant


def _movement(mover: Mover) -> str:
    before, *after = (UNDEFINED if rank is None else str(rank) for rank in (mover.before, *mover.after))
    name = f"item {mover.id}" if mover.term == mover.id and mover.id.isdigit() else mover.term
    return f"{name} ({before}→{'/'.join(after)})"
