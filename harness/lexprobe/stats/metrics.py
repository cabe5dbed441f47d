"""The ranking metrics. Each gives a score per query, from the ranks of its right answers (its hits)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexprobe.records import Judgement
from lexprobe.stats.packed import PackedHits

Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Hits:
    """Every hit of every item, sorted by item and then by rank."""

    item: Indices
    rank: Indices
    gold: Indices
    """Per item, its number of right answers; 1 for an item with none, which then scores 0."""

    @classmethod
    def of(cls, judgement: Judgement) -> "Hits":
        packed = PackedHits.of(judgement.hits)
        gold = np.maximum(np.fromiter(judgement.gold, np.intp), 1)
        item = np.repeat(np.arange(len(gold)), packed.counts)
        rank = packed.ranks
        in_order = np.all((rank[1:] > rank[:-1]) | (item[1:] > item[:-1]))
        return cls(item, rank if in_order else rank[np.lexsort((rank, item))], gold)

    def within_gold(self) -> "Hits":
        """Without the hits that rank below the item's number of right answers."""
        kept = self.rank <= self.gold[self.item]
        return Hits(self.item[kept], self.rank[kept], self.gold)

    def total(self, values: Scores | Mask) -> Scores:
        """Per item, the sum of a value of its hits."""
        return np.bincount(self.item, values, len(self.gold)).astype(np.float64, copy=False)

    def ordinal(self) -> Indices:
        """1 for an item's first hit, 2 for its second, and so on."""
        counts = np.bincount(self.item)
        earlier = np.cumsum(counts) - counts
        return np.arange(1, len(self.item) + 1) - earlier[self.item]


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


FORMULAS: dict[str, Callable[[Hits, int], Scores]] = {
    "precision": precision,
    "capped-precision": capped_precision,
    "mean-capped-precision": mean_capped_precision,
    "reciprocal-rank": reciprocal_rank,
    "average-precision": average_precision,
    "r-precision": r_precision,
    "success": success,
}
