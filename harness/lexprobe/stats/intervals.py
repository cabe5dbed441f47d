"""95% intervals by a percentile bootstrap over units: groups of items where there are any, else items."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from lexprobe.records import Items, Measure
from lexprobe.stats.metrics import Chosen, Indices, Ranks, Scores, counted, item_scores, mean

Interval = tuple[float, float]
Draws = NDArray[np.int32]
"""Per resample, how many times it draws each unit."""
Statistic = Callable[[Draws], Scores]
"""Per resample, a value for each of some columns."""

RESAMPLES = 1000
FEWEST_UNITS = 8
"""With fewer, a bootstrap's interval is far too narrow, so none is given."""
BLOCK_CELLS = 1 << 17


@dataclass(frozen=True, eq=False)
class ItemScores:
    """One measure on one result's items."""

    items: Items
    measure: Measure
    chosen: Chosen
    scores: Scores

    @classmethod
    def of(cls, items: Items, measure: Measure) -> "ItemScores":
        chosen = counted(items, measure)
        return cls(items, measure, chosen, item_scores(items, measure, chosen))

    @cached_property
    def value(self) -> float | None:
        return mean(self.scores[self.chosen])

    @cached_property
    def shares(self) -> Scores:
        """What each unit adds to the value."""
        return Units.of(self.items).totals([self.scores])[:, 0] / max(int(self.chosen.sum()), 1)

    def among(self, positions: Sequence[int]) -> "ItemScores":
        """The same measure on only these items."""
        chosen = np.zeros_like(self.chosen)
        chosen[positions] = self.chosen[positions]
        ranked = self.measure.formula == "spearman"
        scores = item_scores(self.items, self.measure, chosen) if ranked else self.scores * chosen
        return ItemScores(self.items, self.measure, chosen, scores)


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


@lru_cache(maxsize=32)
def _units(names: tuple[str, ...]) -> Units:
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return Units(np.fromiter(map(numbers.__getitem__, names), np.intp), len(numbers))


def resample(columns: Sequence[ItemScores]) -> list[Scores]:
    """Each column's value in the same resamples; NaN where it is undefined or has too few units.

    The columns must have the same items in the same order.
    """
    units = Units.of(columns[0].items)
    values = np.full((RESAMPLES, len(columns)), np.nan)
    means: list[int] = []
    correlations: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for number, column in enumerate(columns):
        if units.holding(column.chosen) >= FEWEST_UNITS:
            ranked = column.measure.formula == "spearman"
            (correlations[column.chosen.tobytes(), *column.items.gold_ranks] if ranked else means).append(
                number
            )
    statistics = [(own, _correlations([columns[n] for n in own], units)) for own in correlations.values()]
    statistics += [(means, _means([columns[n] for n in means], units))] if means else []
    for rows, draws in _draws(units) if statistics else ():
        for numbers, statistic in statistics:
            with np.errstate(invalid="ignore"):
                values[rows, numbers] = statistic(draws)
    return list(values.T)


def intervals(columns: Sequence[ItemScores]) -> list[Interval | None]:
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


def _draws(units: Units) -> Iterator[tuple[slice, Draws]]:
    """Blocks of resamples."""
    # A bit generator's raw stream is the same in every NumPy version, so stored intervals can be checked.
    bits = np.random.PCG64(0)
    step = max(1, BLOCK_CELLS // len(units.index))
    for start in range(0, RESAMPLES, step):
        draws = np.empty((min(step, RESAMPLES - start), units.count), dtype=np.int32)
        for row in draws:
            picks = (bits.random_raw(units.count) >> 32) * units.count >> 32
            row[:] = np.bincount(picks.astype(np.intp), minlength=units.count)
        yield slice(start, start + len(draws)), draws


def _means(columns: Sequence[ItemScores], units: Units) -> Statistic:
    totals = units.totals([c.scores for c in columns] + [c.chosen for c in columns])
    return lambda draws: np.divide(*np.hsplit(draws.astype(np.float64) @ totals, 2))


def _correlations(columns: Sequence[ItemScores], units: Units) -> Statistic:
    """For columns that choose the same items and have the same gold, which is then ranked once."""
    chosen = columns[0].chosen
    gold = Ranks(columns[0].items.gold_ranks, chosen)
    predictions = [Ranks(column.items.predicted_ranks, chosen) for column in columns]

    def statistic(draws: Draws) -> Scores:
        copies = draws.take(units.index[chosen], axis=1)
        weights, theirs = copies.astype(np.float64), gold.centred(copies)
        spread = np.vecdot(weights * theirs, theirs)
        correlations = []
        for ranks in predictions:
            ours = ranks.centred(copies)
            weighted = weights * ours
            correlations.append(np.vecdot(weighted, theirs) / np.sqrt(np.vecdot(weighted, ours) * spread))
        return np.column_stack(correlations)

    return statistic
