"""The intervals that result format 1 stores: a percentile bootstrap over units.

They are too narrow where groups are few, so they are computed only to check that a file is unedited.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lexprobe.stats.intervals import FEWEST_UNITS, Interval, extreme_interval, rounded
from lexprobe.stats.metrics import Scores
from lexprobe.stats.scores import ItemScores

RESAMPLES = 1000
_BLOCK = 40
"""Resamples at a time, so that their arrays stay in the processor's cache."""

Draws = NDArray[np.uint8]
"""Per resample, how many times it draws each unit."""


def bootstrap_intervals(metrics: Mapping[str, ItemScores]) -> dict[str, Interval | None]:
    """For the metrics of one result."""
    enough = {name: scores for name, scores in metrics.items() if scores.unit_count >= FEWEST_UNITS}
    means = {name: scores for name, scores in enough.items() if not scores.is_correlation}
    with np.errstate(invalid="ignore"):
        resampled = dict(zip(means, _means(list(means.values())), strict=True)) if means else {}
        resampled |= {name: _correlations(scores) for name, scores in enough.items() if scores.is_correlation}
    return {name: _bounds(metrics[name], resampled[name]) if name in enough else None for name in metrics}


def _bounds(scores: ItemScores, resampled: Scores) -> Interval | None:
    defined = np.sort(resampled[np.isfinite(resampled)])
    if len(defined) < RESAMPLES / 2:
        return None
    if scores.value in (0, 1) and not scores.is_correlation:
        return rounded(*extreme_interval(scores.value == 1, scores.unit_count))
    return rounded(*np.interp([0.025, 0.975], np.linspace(0, 1, len(defined)), defined))


@lru_cache(maxsize=32)  # All results with as many units have the same draws.
def _draws(units: int) -> list[Draws]:
    bits = np.random.PCG64(0)  # Its raw stream is the same in every NumPy version.
    draws = np.empty((RESAMPLES, units), dtype=np.uint8)
    for row in draws:
        picks = (bits.random_raw(units) >> 32) * units >> 32
        row[:] = np.bincount(picks.view(np.int64), minlength=units)
    return np.split(draws, RESAMPLES // _BLOCK)


def _means(metrics: list[ItemScores]) -> Scores:
    """A row per metric and a column per resample."""
    units = metrics[0].arrays.units
    totals = np.column_stack([*(units.totals(m.scores) for m in metrics), *(m.unit_sizes for m in metrics)])
    sums = np.vstack([draws.astype(np.float64) @ totals for draws in _draws(len(units.names))])
    means: Scores = np.divide(*np.vsplit(sums.T, 2))
    return means


def _correlations(scores: ItemScores) -> Scores:
    units = scores.arrays.units
    predicted, gold = map(_Ranker, scores.arrays.ranks[:, scores.counted])
    blocks = []
    for draws in _draws(len(units.names)):
        copies = draws.take(units.index[scores.counted], axis=1)
        x, y = predicted.centred_ranks(copies), gold.centred_ranks(copies)
        weighted = copies * x
        blocks.append(np.vecdot(weighted, y) / np.sqrt(np.vecdot(weighted, x) * np.vecdot(copies * y, y)))
    return np.concatenate(blocks)


class _Ranker:
    """Ranks values in resamples that hold each of them some number of times."""

    def __init__(self, values: Scores) -> None:
        self._order = np.argsort(values)
        self._below = np.searchsorted(values[self._order], values, "left")
        self._up_to = np.searchsorted(values[self._order], values, "right")

    def centred_ranks(self, copies: Draws) -> Scores:
        """Twice each value's distance from the mean rank. Ties share their mean rank."""
        counts = np.zeros((len(copies), len(self._order) + 1), dtype=np.int32)
        np.cumsum(copies.take(self._order, axis=1), axis=1, dtype=np.int32, out=counts[:, 1:])
        doubled = counts.take(self._below, axis=1) + counts.take(self._up_to, axis=1) - counts[:, -1:]
        return doubled.astype(np.float64)
