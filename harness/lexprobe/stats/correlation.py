"""Spearman's correlation, item by item."""

import numpy as np

from lexprobe.stats.metrics import Scores


def rank_products(predicted: Scores, gold: Scores) -> Scores:
    """Per item, the product of its two standardised ranks. Their mean is the correlation.

    They are NaN where it is undefined.
    """
    first, second = _centred_ranks(predicted), _centred_ranks(gold)
    scale = np.sqrt(np.square(first).sum() * np.square(second).sum())
    return first * second * len(gold) / scale if scale else np.full(len(gold), np.nan)


def influences(predicted: Scores, gold: Scores) -> Scores:
    """Per item, how far a further copy of it would move the correlation, times the number of items.

    This is the statistic's influence function, which plays the part that (score - mean) has for a mean.
    """
    first, second = _centred_ranks(predicted), _centred_ranks(gold)
    x, y = first / first.std(), second / second.std()
    correlation = np.mean(x * y)
    direct = x * y - correlation * (x * x + y * y) / 2
    # The copy also pushes up the rank of every item above it.
    indirect = _above_minus_below(predicted, y - correlation * x) / first.std()
    indirect += _above_minus_below(gold, x - correlation * y) / second.std()
    moves: Scores = direct + indirect - indirect.mean()
    return moves


def _centred_ranks(values: Scores) -> Scores:
    """Twice each value's distance from the mean rank. Ties share their mean rank."""
    return -_above_minus_below(values, np.ones(len(values)))


def _above_minus_below(values: Scores, weights: Scores) -> Scores:
    """Per value, the weight of the greater values minus that of the smaller ones."""
    _, level = np.unique(values, return_inverse=True)
    tied = np.bincount(level, weights)
    up_to = np.cumsum(tied)
    balance: Scores = (tied.sum() - up_to) - (up_to - tied)
    return balance[level]
