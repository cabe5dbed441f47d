"""Metrics as arrays with a score per item. A metric's value is the mean over the items that it counts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lexprobe.errors import unknown
from lexprobe.records import Items, Measure

Scores = NDArray[np.float64]
Chosen = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Hits:
    """Every hit of every item, sorted by item and then by rank."""

    item: Indices
    rank: Indices
    gold: Indices
    """Per item, its number of right answers; 1 for an item with none, which then scores 0."""

    def total(self, values: Scores | Chosen) -> Scores:
        """Per item, the sum of a value of its hits."""
        return np.bincount(self.item, values, len(self.gold)).astype(np.float64)

    def ordinal(self) -> Indices:
        """1 for an item's first hit, 2 for its second, and so on."""
        return np.arange(1, len(self.item) + 1) - np.searchsorted(self.item, self.item)


def precision(hits: Hits, depth: int) -> Scores:
    return hits.total(hits.rank <= depth) / depth


def capped_precision(hits: Hits, depth: int) -> Scores:
    return hits.total(hits.rank <= depth) / np.minimum(depth, hits.gold)


def mean_capped_precision(hits: Hits, depth: int) -> Scores:
    total = np.zeros(len(hits.gold))
    for k in range(1, depth + 1):
        total += capped_precision(hits, k)
    return total / depth


def reciprocal_rank(hits: Hits, depth: int) -> Scores:
    return hits.total(((hits.rank <= depth) & (hits.ordinal() == 1)) / hits.rank)


def average_precision(hits: Hits, depth: int) -> Scores:
    return hits.total((hits.rank <= depth) * hits.ordinal() / hits.rank) / hits.gold


def r_precision(hits: Hits, depth: int) -> Scores:
    return hits.total(hits.rank <= np.minimum(depth, hits.gold[hits.item])) / hits.gold


def success(hits: Hits, depth: int) -> Scores:
    return np.minimum(hits.total(hits.rank <= depth), 1.0)


_FORMULAS: dict[str, Callable[[Hits, int], Scores]] = {
    "precision": precision,
    "capped-precision": capped_precision,
    "mean-capped-precision": mean_capped_precision,
    "reciprocal-rank": reciprocal_rank,
    "average-precision": average_precision,
    "r-precision": r_precision,
    "success": success,
}


def metric(items: Items, measure: Measure) -> float | None:
    """The measure's value, or None where it is undefined."""
    chosen = counted(items, measure)
    return mean(item_scores(items, measure, chosen)[chosen])


def mean(scores: Scores) -> float | None:
    # fsum is exact, so the order of the items can't change the last digit.
    total = math.fsum(scores.tolist())
    return total / len(scores) if len(scores) and math.isfinite(total) else None


def counted(items: Items, measure: Measure) -> Chosen:
    """Which items have the tags that the measure asks for."""
    chosen = np.ones(len(items.ids), dtype=np.bool_)
    for tag, value in measure.where.items():
        chosen &= np.array(items.tags[tag], dtype=object) == value if tag in items.tags else False
    return chosen


def item_scores(items: Items, measure: Measure, chosen: Chosen) -> Scores:
    """Each chosen item's score, and 0 for the others.

    For Spearman's correlation that is the product of the item's two standardised ranks among the
    chosen items: the products' mean is the correlation, and they are NaN where it is undefined.
    """
    if measure.formula != "spearman":
        return _FORMULAS[measure.formula](_hits(items, measure), measure.depth) * chosen
    once = np.ones((1, int(chosen.sum())), dtype=np.int32)
    predicted, gold = (
        Ranks(values, chosen).centred(once) for values in (items.predicted_ranks, items.gold_ranks)
    )
    scores = np.zeros(len(chosen))
    scale = math.sqrt(np.square(predicted).sum() * np.square(gold).sum())
    scores[chosen] = (predicted * gold)[0] * once.size / scale if scale else np.nan
    return scores


class Ranks:
    """The chosen values, to be ranked in samples that hold each some number of times."""

    def __init__(self, values: list[float], chosen: Chosen) -> None:
        own = np.array(values)[chosen]
        self._order = np.argsort(own)
        self._below = np.searchsorted(own[self._order], own, "left")
        self._up_to = np.searchsorted(own[self._order], own, "right")

    def centred(self, copies: NDArray[np.int32]) -> Scores:
        """Per row of `copies`, twice each value's distance from the mean rank. Ties share their mean rank."""
        counts = np.zeros((len(copies), len(self._order) + 1), dtype=np.int32)
        np.cumsum(copies.take(self._order, axis=1), axis=1, out=counts[:, 1:])
        doubled = counts.take(self._below, axis=1) + counts.take(self._up_to, axis=1) - counts[:, -1:]
        return doubled.astype(np.float64)


def _hits(items: Items, measure: Measure) -> Hits:
    if measure.judgement not in items.judgements:
        raise unknown("judgement", measure.judgement, items.judgements)
    judgement = items.judgements[measure.judgement]
    gold = np.maximum(np.array(judgement.gold, dtype=np.intp), 1)
    item = np.repeat(np.arange(len(gold)), np.fromiter(map(len, judgement.hits), np.intp))
    rank = np.fromiter(chain.from_iterable(judgement.hits), np.intp)
    kept = np.lexsort((rank, item))
    if measure.within_gold:
        kept = kept[rank[kept] <= gold[item[kept]]]
    return Hits(item[kept], rank[kept], gold)
