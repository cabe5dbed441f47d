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
_BLOCK_CELLS = 1 << 16
"""Resamples are taken in blocks of about this size, so that their arrays stay in the processor's cache."""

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
    return np.array_split(draws, min(draws.size // _BLOCK_CELLS + 1, RESAMPLES // 8))


def _means(metrics: list[ItemScores]) -> Scores:
    """A row per metric and a column per resample."""
    units = metrics[0].arrays.units
    sizes = {scores.counted.tobytes(): scores.unit_sizes for scores in metrics}  # Most count the same items.
    denominators = [list(sizes).index(scores.counted.tobytes()) for scores in metrics]
    values = np.array([[scores.value or 0.0] for scores in metrics])
    # Single precision is twice as fast, and exact enough for deviations from the value.
    deviations = [units.totals(scores.scores) for scores in metrics] - values * [
        m.unit_sizes for m in metrics
    ]
    totals = np.column_stack([*sizes.values(), *deviations]).astype(np.float32)
    sums = np.vstack([draws.astype(np.float32) @ totals for draws in _draws(len(units.names))]).T
    means: Scores = values + sums[len(sizes) :] / sums[denominators]
    return means


def _correlations(scores: ItemScores) -> Scores:
    units = scores.arrays.units
    predicted, gold = scores.arrays.ranks[:, scores.counted]
    ranker = _Ranker(predicted)
    correlations = []
    for copies, gold_weights in _gold_weights(
        len(units.names), tuple(units.index[scores.counted].tolist()), tuple(gold.tolist())
    ):
        ranks = ranker.centred_ranks(copies)
        correlations.append(np.vecdot(ranks, gold_weights) / np.sqrt(np.vecdot(copies * ranks, ranks)))
    return np.concatenate(correlations)


@lru_cache(maxsize=4)  # A task's results all have the same gold.
def _gold_weights(
    units: int, item_units: tuple[int, ...], gold: tuple[float, ...]
) -> list[tuple[Draws, Scores]]:
    """Per block of resamples: each item's copies, and those times its gold rank, standardised."""
    ranker, columns = _Ranker(np.array(gold)), np.array(item_units)
    blocks = []
    for draws in _draws(units):
        copies = draws.take(columns, axis=1)
        ranks = ranker.centred_ranks(copies)
        weights = copies * ranks
        blocks.append((copies, weights / np.sqrt(np.vecdot(weights, ranks, keepdims=True))))
    return blocks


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
