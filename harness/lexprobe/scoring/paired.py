"""Whether two systems differ on the same items: a paired interval and a paired randomisation test."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from lexprobe.records import Items, Judgement
from lexprobe.scoring.intervals import BLOCK_CELLS, Column, Interval, Units, interval, resample
from lexprobe.scoring.metrics import Scores

SWAPS = 10_000
SIGNIFICANT = 0.05


class Paired:
    """Columns with the same items in the same order, resampled together.

    All of them meet the same draws, so any two can then be set against each other at no further cost.
    In each method, `runs` are one system's columns, which are averaged: one, or one per seed.
    """

    def __init__(self, columns: Iterable[Column]) -> None:
        self._columns = list(dict.fromkeys(columns))

    def interval(self, base: Column, runs: Sequence[Column]) -> Interval | None:
        return interval(_difference(self._resampled, base, runs))

    def p_value(self, base: Column, runs: Sequence[Column]) -> float | None:
        """Two-sided: how often swapping the systems' scores in random units gives as large a difference."""
        if any(column.value is None for column in (base, *runs)):
            return None
        shares = _difference(self._shares, base, runs)
        observed = abs(shares.sum())
        if observed < 1e-12:
            return 1.0
        as_large = np.count_nonzero(np.abs(_difference(self._swapped, base, runs)) >= observed - 1e-12)
        # Sampling can't give less than 1 / SWAPS, which a correction for many tests would lift past any
        # threshold. Hoeffding's inequality bounds the exact p-value from above, and has no such floor.
        bound = 2 * math.exp(-(observed**2) / (2 * float(shares @ shares)))
        return min((1 + int(as_large)) / (1 + SWAPS), bound)

    @cached_property
    def _resampled(self) -> dict[Column, Scores]:
        return dict(zip(self._columns, resample(self._columns), strict=True))

    @cached_property
    def _shares(self) -> dict[Column, Scores]:
        """What each unit adds to a column's value."""
        parts = [np.nan_to_num(c.scores) / max(np.count_nonzero(c.chosen), 1) for c in self._columns]
        return dict(zip(self._columns, Units.of(self._columns[0].items).totals(parts).T, strict=True))

    @cached_property
    def _swapped(self) -> dict[Column, Scores]:
        """Per swap, a column's value with the shares of the swapped units negated."""
        shares = np.column_stack(list(self._shares.values()))
        bits, words = np.random.PCG64(0), -(-len(shares) // 64)
        step = max(1, BLOCK_CELLS // len(shares))
        kept = []
        for start in range(0, SWAPS, step):
            raw = bits.random_raw((min(step, SWAPS - start), words)).astype("<u8").view(np.uint8)
            kept.append(np.unpackbits(raw, axis=1, count=len(shares)).astype(np.float64) @ shares)
        return dict(zip(self._columns, (2 * np.concatenate(kept) - shares.sum(axis=0)).T, strict=True))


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


def _difference(values: dict[Column, Scores], base: Column, runs: Sequence[Column]) -> Scores:
    difference: Scores = np.mean([values[run] for run in runs], axis=0) - values[base]
    return difference
