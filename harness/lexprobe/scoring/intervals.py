"""95% intervals by a percentile bootstrap over units: groups of items where there are any, else items."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from lexprobe.records import Items, Measure
from lexprobe.scoring.metrics import Chosen, Indices, Scores, counted, item_scores, mean, standard_ranks

Interval = tuple[float, float]

RESAMPLES = 1000
FEWEST_UNITS = 8
"""With fewer, a bootstrap's interval is far too narrow, so none is given."""
BLOCK_CELLS = 1 << 19


@dataclass(frozen=True, eq=False)
class Column:
    """One measure on one result's items."""

    items: Items
    measure: Measure
    chosen: Chosen
    scores: Scores

    @classmethod
    def of(cls, items: Items, measure: Measure) -> "Column":
        chosen = counted(items, measure)
        return cls(items, measure, chosen, item_scores(items, measure, chosen))

    @cached_property
    def value(self) -> float | None:
        return mean(self.scores[self.chosen])

    @cached_property
    def shares(self) -> Scores:
        """What each unit adds to the value."""
        return Units.of(self.items).totals([self.scores])[:, 0] / max(np.count_nonzero(self.chosen), 1)

    def among(self, positions: Sequence[int]) -> "Column":
        """The same measure on only these items."""
        chosen = np.zeros_like(self.chosen)
        chosen[positions] = self.chosen[positions]
        ranked = self.measure.formula == "spearman"
        scores = item_scores(self.items, self.measure, chosen) if ranked else self.scores * chosen
        return Column(self.items, self.measure, chosen, scores)


@dataclass(frozen=True)
class Units:
    """Each item's unit. They are numbered by spelling, so that the order of the items doesn't matter."""

    index: Indices
    count: int

    @classmethod
    def of(cls, items: Items) -> "Units":
        return _units(tuple(items.units or items.ids))

    def totals(self, arrays: Sequence[Scores | Chosen]) -> Scores:
        """A row per unit and a column per array of item values."""
        return np.column_stack([np.bincount(self.index, values, self.count) for values in arrays])

    def holding(self, chosen: Chosen) -> int:
        """How many units have a chosen item."""
        return int(np.count_nonzero(np.bincount(self.index[chosen])))


@lru_cache(maxsize=2)
def _units(names: tuple[str, ...]) -> Units:
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return Units(np.fromiter(map(numbers.__getitem__, names), np.intp), len(numbers))


def resample(columns: Sequence[Column]) -> list[Scores]:
    """Each column's value in the same resamples; NaN where it is undefined or has too few units.

    The columns must have the same items in the same order.
    """
    units = Units.of(columns[0].items)
    values = np.full((RESAMPLES, len(columns)), np.nan)
    if units.count >= FEWEST_UNITS:
        totals = units.totals([c.scores for c in columns] + [c.chosen for c in columns])
        for rows, draws in _draws(units.count, len(units.index)):
            sums, counts = np.hsplit(draws @ totals, 2)
            np.divide(sums, counts, out=values[rows], where=counts > 0)
            for number, column in enumerate(columns):
                if column.measure.formula == "spearman":
                    values[rows, number] = _spearman(column, draws[:, units.index] * column.chosen)
    values[:, [units.holding(column.chosen) < FEWEST_UNITS for column in columns]] = np.nan
    return list(values.T)


def intervals(columns: Sequence[Column]) -> list[Interval | None]:
    """An interval for each column's value."""
    units = Units.of(columns[0].items)
    found = []
    for column, resampled in zip(columns, resample(columns), strict=True):
        bounds = interval(resampled)
        if bounds and column.value in (0, 1) and column.measure.formula != "spearman":
            # When every item is right, or none is, all resamples agree. This is Clopper and Pearson's bound.
            reach = 0.025 ** (1 / units.holding(column.chosen))
            bounds = (round(reach, 6), 1.0) if column.value else (0.0, round(1 - reach, 6))
        found.append(bounds)
    return found


def interval(resampled: Scores) -> Interval | None:
    defined = resampled[np.isfinite(resampled)]
    if len(defined) < RESAMPLES / 2:
        return None
    low, high = np.percentile(defined, [2.5, 97.5])
    return round(float(low), 6) + 0.0, round(float(high), 6) + 0.0


def _draws(units: int, items: int) -> Iterator[tuple[slice, Scores]]:
    """Blocks of resamples: how many times each one draws each unit."""
    # A bit generator's raw stream is the same in every NumPy version, so stored intervals can be checked.
    bits = np.random.PCG64(0)
    step = max(1, BLOCK_CELLS // items)
    for start in range(0, RESAMPLES, step):
        draws = np.empty((min(step, RESAMPLES - start), units))
        for row in draws:
            picks = (bits.random_raw(units) >> 32) * units >> 32
            row[:] = np.bincount(picks.astype(np.intp), minlength=units)
        yield slice(start, start + len(draws)), draws


def _spearman(column: Column, copies: Scores) -> Scores:
    predicted = standard_ranks(column.items.predicted_ranks, copies)
    gold = standard_ranks(column.items.gold_ranks, copies)
    correlations: Scores = (copies * predicted * gold).sum(axis=1) / np.maximum(copies.sum(axis=1), 1)
    return correlations
