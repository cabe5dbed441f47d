"""Whether two systems differ on the same items: a paired interval and a paired randomisation test.

Throughout, `runs` are one system's columns, which are averaged: one, or one per seed.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from lexprobe.records import Items, Judgement
from lexprobe.stats.intervals import Interval, ItemScores, interval, resample
from lexprobe.stats.metrics import Scores

SWAPS = 10_000
SIGNIFICANT = 0.05
_ROUNDING = 1e-12
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[np.newaxis], axis=0) * 2.0 - 1
"""A column per byte, with its eight bits as signs."""


class Paired:
    """Columns with the same items in the same order, resampled together.

    All of them meet the same draws, so any two can then be set against each other at no further cost.
    """

    def __init__(self, columns: Iterable[ItemScores]) -> None:
        self._columns = list(dict.fromkeys(columns))

    def interval(self, base: ItemScores, runs: Sequence[ItemScores]) -> Interval | None:
        return interval(gain(self._resampled[base], [self._resampled[run] for run in runs]))

    @cached_property
    def _resampled(self) -> dict[ItemScores, Scores]:
        return dict(zip(self._columns, resample(self._columns), strict=True))


def gain(base: Scores, runs: Sequence[Scores]) -> Scores:
    difference: Scores = np.mean(runs, axis=0) - base
    return difference


def p_value(base: ItemScores, runs: Sequence[ItemScores]) -> float | None:
    """None where a score is undefined."""
    if any(column.value is None for column in (base, *runs)):
        return None
    return randomisation_test(gain(base.shares, [run.shares for run in runs]))


def differ(differences: Scores) -> bool:
    """Whether the randomisation test is significant. Most cases are clear without sampling."""
    # By the Paley-Zygmund inequality, a total this small has p > (1 - 0.6)^2 / 3 = 0.053.
    if differences.sum() ** 2 < 0.6 * np.square(differences).sum():
        return False
    return randomisation_test(differences, SIGNIFICANT) < SIGNIFICANT


def randomisation_test(differences: Scores, enough: float = 1 / SWAPS) -> float:
    """Two-sided: how often swapping two systems in random units gives as large a total difference.

    An upper bound under `enough` is given without sampling.
    """
    observed = abs(float(differences.sum())) - _ROUNDING
    if observed <= 0:
        return 1.0
    sizes = np.sort(np.abs(differences[differences != 0]))
    # Sampling can't give less than 1 / SWAPS, which a correction for many tests would lift past any
    # threshold. Hoeffding's inequality bounds the exact p-value from above, and has no such floor.
    bound = 2 * math.exp(-(observed**2) / (2 * float(np.square(sizes).sum())))
    if bound < enough:
        return bound
    as_large = np.count_nonzero(np.abs(_signed_totals(sizes)) >= observed)
    return min((1 + int(as_large)) / (1 + SWAPS), bound)


def _signed_totals(sizes: Scores) -> Scores:
    """The sum of `sizes` under each of SWAPS random choices of sign. One random byte signs eight of them."""
    bits, totals = np.random.PCG64(0), np.zeros(SWAPS)
    for eight in np.pad(sizes, (0, -len(sizes) % 8)).reshape(-1, 8):
        totals += (eight @ _SIGNS).take(bits.random_raw(SWAPS // 8).astype("<u8").view(np.uint8))
    return totals


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction for testing them all. An undefined test doesn't count as one."""
    tests = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for done, (p, position) in enumerate(tests):
        corrected[position] = highest = max(highest, min(1.0, p * (len(tests) - done)))
    return corrected


def aligned(items: Items, ids: Sequence[str]) -> Items | None:
    """The items in the order of `ids`, or None if they are other items."""
    if items.ids == ids:
        return items
    positions = {item: position for position, item in enumerate(items.ids)}
    if len(items.ids) != len(ids) or positions.keys() != set(ids):
        return None
    order = [positions[item] for item in ids]
    return Items(
        ids=list(ids),
        answered=[items.answered[p] for p in order],
        units=items.units and [items.units[p] for p in order],
        tags={tag: [values[p] for p in order] for tag, values in items.tags.items()},
        judgements={
            name: Judgement(hits=[judgement.hits[p] for p in order], gold=[judgement.gold[p] for p in order])
            for name, judgement in items.judgements.items()
        },
        predicted_ranks=items.predicted_ranks and [items.predicted_ranks[p] for p in order],
        gold_ranks=items.gold_ranks and [items.gold_ranks[p] for p in order],
    )
