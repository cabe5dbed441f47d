"""The intervals that result format 1 stores: a percentile bootstrap over units.

They are too narrow where groups are few, so they are computed only to check that a file is unedited.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lexprobe.stats.intervals import FEWEST_UNITS, Interval, extreme_interval, rounded
from lexprobe.stats.metrics import Scores
from lexprobe.stats.scores import ItemScores

RESAMPLES = 1000
_BLOCK = 20
"""Resamples that are ranked at a time, so that their arrays stay in the processor's cache."""
_QUANTILES = np.array([0.025, 0.975])

Draws = NDArray[np.uint8]
"""Per resample, how many times it draws each unit."""
Singles = NDArray[np.float32]
"""Twice as fast as doubles, and within the last place that is stored."""


def bootstrap_intervals(metrics: Sequence[ItemScores]) -> dict[ItemScores, Interval | None]:
    """Give it many results' metrics at once: those with as many units share one matrix product."""
    resampled = {}
    means = defaultdict(list)
    with np.errstate(invalid="ignore"):
        for scores in (scores for scores in metrics if scores.unit_count >= FEWEST_UNITS):
            if scores.is_correlation:
                resampled[scores] = _correlations(scores)
            else:
                means[len(scores.unit_sizes)].append(scores)
        for units, alike in means.items():
            resampled.update(zip(alike, _means(alike, units), strict=True))
    return {scores: _bounds(scores, resampled[scores]) if scores in resampled else None for scores in metrics}


def _bounds(scores: ItemScores, resampled: Scores) -> Interval | None:
    defined = np.sort(resampled[np.isfinite(resampled)])
    if len(defined) < RESAMPLES / 2:
        return None
    if scores.value in (0, 1) and not scores.is_correlation:
        return rounded(*extreme_interval(scores.value == 1, scores.unit_count))
    return rounded(*np.interp(_QUANTILES * (len(defined) - 1), np.arange(len(defined)), defined))


@lru_cache(maxsize=32)  # All results with as many units have the same draws.
def _draws(units: int) -> Draws:
    bits = np.random.PCG64(0)  # Its raw stream is the same in every NumPy version.
    draws = np.empty((RESAMPLES, units), dtype=np.uint8)
    for row in draws:
        picks = (bits.random_raw(units) >> 32) * units >> 32
        row[:] = np.bincount(picks.view(np.int64), minlength=units)
    return draws


def _means(metrics: Sequence[ItemScores], units: int) -> Scores:
    """A row per metric and a column per resample."""
    values = np.array([[scores.value or 0.0] for scores in metrics])
    sizes = np.array([scores.unit_sizes for scores in metrics])
    deviations = np.array([scores.arrays.units.totals(scores.scores) for scores in metrics]) - values * sizes
    # Single precision is exact enough for deviations from the value.
    ungrouped = bool(np.all(sizes == 1))
    totals = np.vstack([deviations] if ungrouped else [deviations, sizes], dtype=np.float32)
    sums = np.hstack([totals @ draws.astype(np.float32).T for draws in np.split(_draws(units), 10)])
    means: Scores = values + sums[: len(metrics)] / (units if ungrouped else sums[len(metrics) :])
    return means


def _correlations(scores: ItemScores) -> Scores:
    units = scores.arrays.units
    predicted, gold = scores.arrays.ranks[:, scores.counted]
    item_units = tuple(units.index[scores.counted].tolist())
    ranker = _Ranker(predicted)
    correlations = []
    for copies, gold_weights in _gold_weights(len(units.names), item_units, tuple(gold.tolist())):
        ranks = ranker.centred_ranks(copies)
        correlations.append(np.vecdot(ranks, gold_weights) / np.sqrt(np.vecdot(copies * ranks, ranks)))
    return np.concatenate(correlations, dtype=np.float64)


@lru_cache(maxsize=4)  # A task's results all have the same gold.
def _gold_weights(
    units: int, item_units: tuple[int, ...], gold: tuple[float, ...]
) -> list[tuple[Draws, Singles]]:
    """Per block of resamples: each item's copies, and those times its standardised gold rank."""
    ranker = _Ranker(np.array(gold))
    blocks = []
    for copies in np.split(_draws(units).take(item_units, axis=1), RESAMPLES // _BLOCK):
        ranks = ranker.centred_ranks(copies)
        weights = copies * ranks
        blocks.append((copies, weights / np.sqrt(np.vecdot(weights, ranks))[:, np.newaxis]))
    return blocks


class _Ranker:
    """Ranks values in resamples that hold each of them some number of times."""

    def __init__(self, values: Scores) -> None:
        self._order = np.argsort(values)
        self._below = np.searchsorted(values[self._order], values, "left")
        self._up_to = np.searchsorted(values[self._order], values, "right")

    def centred_ranks(self, copies: Draws) -> Singles:
        """Twice each value's distance from the mean rank. Ties share their mean rank."""
        counts = np.zeros((len(copies), len(self._order) + 1), dtype=np.int32)
        np.cumsum(copies.take(self._order, axis=1), axis=1, dtype=np.int32, out=counts[:, 1:])
        doubled = counts.take(self._below, axis=1) + counts.take(self._up_to, axis=1) - counts[:, -1:]
        return doubled.astype(np.float32)
