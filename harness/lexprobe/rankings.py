"""Many rankings as arrays. A large task's answers hold millions of words, too many for Python's lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import overload

import numpy as np
from numpy.typing import NDArray

from lexprobe.protocols import Ranking


@dataclass(frozen=True, eq=False)
class Rankings(Sequence[Ranking]):
    """It reads as a list with a ranking for each query."""

    words: NDArray[np.object_]
    """Each distinct word once."""
    places: NDArray[np.int32]
    """By query and rank, the answer's place in `words`. A short ranking ends in -1s."""
    scores: NDArray[np.floating]

    @classmethod
    def of(cls, rankings: Sequence[Ranking]) -> "Rankings":
        if isinstance(rankings, Rankings):
            return rankings
        words = list(map(itemgetter(0), chain.from_iterable(rankings)))
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        lengths = np.array(list(map(len, rankings)))
        filled = np.arange(lengths.max(initial=0)) < lengths[:, None]
        places, scores = np.full(filled.shape, -1, np.int32), np.zeros(filled.shape)
        places[filled] = np.fromiter(map(numbers.__getitem__, words), np.int32)
        scores[filled] = np.fromiter(map(itemgetter(1), chain.from_iterable(rankings)), np.float64)
        return cls(np.array(list(numbers), dtype=object), places, scores)

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, query: int) -> Ranking: ...
    @overload
    def __getitem__(self, query: slice) -> "Rankings": ...
    def __getitem__(self, query: int | slice) -> "Ranking | Rankings":
        places, scores = self.places[query], self.scores[query]
        if isinstance(query, slice):
            return Rankings(self.words, places, scores)
        return list(zip(self.words[places[places >= 0]].tolist(), scores.tolist(), strict=False))

    def without(self, left_out: Sequence[Sequence[int]], depth: int) -> "Rankings":
        """Each query's first `depth` answers, once the words at its places in `left_out` are dropped."""
        places, scores = self.places[:, :depth].copy(), self.scores[:, :depth].copy()
        for query, unwanted in enumerate(left_out):
            if unwanted:
                kept = [at for at, place in enumerate(self.places[query].tolist()) if place not in unwanted]
                count = min(len(kept), places.shape[1])
                places[query] = -1
                places[query, :count] = self.places[query, kept[:count]]
                scores[query, :count] = self.scores[query, kept[:count]]
        return Rankings(self.words, places, scores)
