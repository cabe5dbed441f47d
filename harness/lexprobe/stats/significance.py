"""Whether two systems differ on the same items: a paired randomisation test over units."""

import math
from collections.abc import Sequence

import numpy as np

from lexprobe.stats.metrics import Scores
from lexprobe.stats.scores import ItemScores, mean_change

SWAPS = 10_000
MANY_UNITS = 50
"""With this many differences of like size, the normal curve is nearer the exact p-value than sampling is."""
SIGNIFICANT = 0.05
_ROUNDING = 1e-12
_SIGNS = np.unpackbits(np.arange(256, dtype=np.uint8)[np.newaxis], axis=0) * 2.0 - 1
"""A column per byte, with its eight bits as signs."""


def p_value(base: ItemScores, runs: Sequence[ItemScores]) -> float | None:
    """For the mean of one system's runs against the base. None where a score is undefined."""
    if any(scores.value is None for scores in (base, *runs)):
        return None
    return randomisation_test(mean_change(base.shares, [run.shares for run in runs]))


def testable(units: int, tests: int = 1) -> bool:
    """Whether a win in every unit would be significant, after a correction for this many tests."""
    return tests * 0.5 ** (units - 1) < SIGNIFICANT


def why_untestable(units: int, grouped: bool) -> str:
    what = "group" if grouped else "item"
    counted = f"1 {what}" if units == 1 else f"{units} {what}s"
    advice = " Add groups, or leave the group column out if the items are independent." if grouped else ""
    return (
        f"Differences can't be tested: with only {counted}, even a win in every one has "
        f"p ≥ {SIGNIFICANT}. A test needs 6 {what}s or more.{advice}"
    )


def differ(differences: Scores) -> bool:
    """Whether the randomisation test is significant. Most cases are clear without sampling."""
    total, variance = float(differences.sum()), float(np.square(differences).sum())
    # By the Paley-Zygmund inequality, a total this small has p > (1 - 0.6)^2 / 3 = 0.053.
    if abs(total) <= _ROUNDING or total**2 < 0.6 * variance:
        return False
    return _upper_bound(total, variance) < SIGNIFICANT or randomisation_test(differences) < SIGNIFICANT


def randomisation_test(differences: Scores) -> float:
    """Two-sided: how often swapping two systems in random units gives as large a total difference."""
    observed = abs(float(differences.sum())) - _ROUNDING
    if observed <= 0:
        return 1.0
    sizes = np.sort(np.abs(differences[differences != 0]))
    squares = np.square(sizes)
    variance = float(squares.sum())
    if variance**2 >= MANY_UNITS * float(squares @ squares):
        # The smallest difference is the continuity correction: totals move in steps of twice that.
        return math.erfc(max(observed - sizes[0], 0) / math.sqrt(2 * variance))
    # Sampling can't give less than 1 / SWAPS, which a correction for many tests would lift past any
    # threshold. The bound has no such floor.
    bound = _upper_bound(observed, variance)
    if bound < 1 / SWAPS:
        return bound
    as_large = np.count_nonzero(np.abs(_signed_totals(sizes)) >= observed)
    return min((1 + int(as_large)) / (1 + SWAPS), bound)


def _upper_bound(total: float, variance: float) -> float:
    """On the exact p-value, by Hoeffding's inequality."""
    return 2 * math.exp(-(total**2) / (2 * variance))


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
