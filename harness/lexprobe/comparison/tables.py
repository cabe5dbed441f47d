"""A comparison's tables, for a terminal, a page, a paper or a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lexprobe.comparison.contrasts import Change, Contrast, MetricChange, RankChange
from lexprobe.rendering.numbers import UNDEFINED, bounds, extent, metric_label, p_value, percent, signed
from lexprobe.rendering.tables import Cell, Estimate, Table, as_csv, as_latex
from lexprobe.stats.significance import testable

_CHANGE_COLUMNS = ("Base", "Other", "Change", "95% interval")
_TEST_COLUMNS = (*_CHANGE_COLUMNS, "p, Holm")


@dataclass(frozen=True)
class Section:
    """Every system's contrast with one result of the base."""

    base: str
    contrasts: Sequence[Contrast]

    @property
    def first(self) -> Contrast:
        return self.contrasts[0]

    @property
    def title(self) -> str:
        one_method = all(contrast.method == contrast.base_method for contrast in self.contrasts)
        method = f" by {self.first.method}" if one_method else ""
        return f"{self.first.task}{method}: {extent(self.first.items, self.first.split, self.first.limit)}"


def sections(base: str, contrasts: Sequence[Contrast]) -> list[Section]:
    groups = defaultdict(list)
    for contrast in contrasts:
        groups[contrast.task, contrast.split, contrast.limit, contrast.base_method].append(contrast)
    return [Section(base, group) for group in groups.values()]


def system_labels(contrasts: Sequence[Contrast]) -> dict[str, str]:
    """By system, the label of its contrast with the most seeds."""
    return {c.other: c.label for c in sorted(contrasts, key=lambda contrast: len(contrast.runs))}


def key(contrasts: Sequence[Contrast]) -> str:
    headlines = sum(contrast.verdict.p_holm is not None for contrast in contrasts)
    tests = sum(change.p_holm is not None for contrast in contrasts for change in contrast.metrics.values())
    text = (
        "† p < 0.05 in a paired randomisation test, after Holm's correction. A task's first metric is its "
        f"headline, which gives the verdict and is corrected over headline scores alone ({headlines} here). "
        f"Other metrics are corrected over all tests ({tests}). Intervals are paired and uncorrected."
    )
    if any(len(contrast.runs) > 1 for contrast in contrasts):
        text += " ± is the standard deviation over seeds."
    return text


def headlines_table(contrasts: Sequence[Contrast], system: str) -> Table:
    """One system's headline metric on each task."""
    rows = [
        [c.task, c.method, metric_label(c.headline), *_test_cells(c.verdict)]
        for c in contrasts
        if c.other == system
    ]
    return Table(["Task", "Method", "Metric", *_TEST_COLUMNS], rows, text_columns=3)


def metrics_table(contrast: Contrast) -> Table:
    rows = [[metric_label(name), *_test_cells(change)] for name, change in contrast.metrics.items()]
    return Table(["Metric", *_TEST_COLUMNS], rows)


def parts_table(contrast: Contrast, parts: Mapping[str, Sequence[str]]) -> Table:
    """The headline metric on the given values of the given tags."""
    rows: list[list[Cell]] = [
        [tag, value, f"{contrast.parts[tag][value].items:,}", *_change_cells(contrast.parts[tag][value])]
        for tag, values in parts.items()
        for value in values
    ]
    return Table(
        [f"{metric_label(contrast.headline)} by", "Part", "Items", *_CHANGE_COLUMNS], rows, text_columns=2
    )


def remarks(contrast: Contrast, queries: int) -> Iterator[str]:
    if contrast.gold_in_training is not None:
        yield f"Gold pairs that were among the training pairs: {percent(contrast.gold_in_training)}%"
    unit = "ranks off the gold rank" if contrast.headline == "spearman" else "rank of the first hit"
    for verb, moved in (("Rose", contrast.rose), ("Fell", contrast.fell)):
        if moved:
            yield f"{verb} most ({unit}): {', '.join(map(_movement, moved[:queries]))}"


def comparison_latex(base: str, contrasts: Sequence[Contrast]) -> str:
    """A table per task and method, with a row per system and a column per metric."""
    blocks = [f"% Needs \\usepackage{{booktabs}}.\n% {key(contrasts)}"]
    for section in sections(base, contrasts):
        metrics = section.first.metrics
        rows = [[base, *(percent(change.base) for change in metrics.values())]]
        rows += [[c.label, *(_score(m) + _mark(m) for m in c.metrics.values())] for c in section.contrasts]
        remark = "" if testable(section.first.verdict.units) else ". Too few groups: it can't be tested."
        blocks.append(
            as_latex(Table(["Model", *map(metric_label, metrics)], rows, title=section.title + remark))
        )
    return "\n\n".join(blocks) + "\n"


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


def _change_cells(change: Change, mark: str = "") -> list[Cell]:
    drawn = Estimate(bounds(change.interval), change.difference, change.interval)
    return [percent(change.base), _score(change), signed(change.difference) + mark, drawn]


def _test_cells(change: MetricChange) -> list[Cell]:
    p = p_value(change.p_holm) if testable(change.units) else "can't be tested"
    return [*_change_cells(change, _mark(change)), p]


def _score(change: Change) -> str:
    return percent(change.score) + ("" if change.spread is None else f" ± {percent(change.spread)}")


def _mark(change: MetricChange) -> str:
    return "†" if change.significant else ""


def _movement(change: RankChange) -> str:
    before, *after = (UNDEFINED if rank is None else str(rank) for rank in (change.before, *change.after))
    name = f"item {change.id}" if change.term == change.id and change.id.isdigit() else change.term
    return f"{name} ({before}→{'/'.join(after)})"
