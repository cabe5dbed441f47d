"""Nearest neighbours by cosine, a block at a time."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lexprobe.protocols import Floats, Ranking

Indices = NDArray[np.int64]

_CANDIDATES_AT_ONCE = 32768
_CELLS_AT_ONCE = 2**23


def unit_rows(vectors: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """The rows at length 1, and which of them have a direction. The others are zeros."""
    vectors = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    known = np.isfinite(lengths) & (lengths > 0)
    units = np.divide(vectors, lengths[:, None], out=np.zeros_like(vectors), where=known[:, None])
    return units, known


def nearest(queries: Floats, blocks: Iterable[Floats], k: int) -> tuple[Indices, Floats]:
    """Per query, the indices and cosines of the `k` nearest rows of `blocks`; of equals, the earlier row.

    A zero vector is never ranked and has no neighbours. Places left empty have the index -1.
    """
    queries, answerable = unit_rows(queries)
    best = np.full((len(queries), k), -np.inf, dtype=np.float32)
    indices = np.full((len(queries), k), -1, dtype=np.int64)
    offset = 0
    for block in blocks:
        units, known = unit_rows(block)
        numbers = offset + np.flatnonzero(known)
        units = units if known.all() else units[known]
        offset += len(block)
        step = max(1, _CELLS_AT_ONCE // max(1, len(units)))
        for start in range(0, len(queries) if len(units) else 0, step):
            rows = slice(start, start + step)
            columns, cosines = _contenders(queries[rows] @ units.T, best[rows, -1], answerable[rows], k)
            merged = np.hstack([best[rows], cosines])
            order = np.argsort(-merged, axis=1, kind="stable")[:, :k]
            indices[rows] = np.take_along_axis(np.hstack([indices[rows], numbers[columns]]), order, axis=1)
            best[rows] = np.take_along_axis(merged, order, axis=1)
    return indices, best


def _contenders(
    cosines: Floats, to_beat: Floats, answerable: NDArray[np.bool_], k: int
) -> tuple[Indices, Floats]:
    """Per row and in order, a few columns that include its top `k`, padded with -inf.

    Of many groups of columns, the k-th best maximum is a bound that is far quicker to find than the top k.
    """
    count, width = cosines.shape
    groups = 4 * k
    if width >= 2 * groups:
        maxima = cosines[:, : width - width % groups].reshape(count, -1, groups).max(axis=1)
        to_beat = np.maximum(to_beat, np.partition(maxima, -k, axis=1)[:, -k])
    cells = np.flatnonzero(cosines >= np.where(answerable, to_beat, np.float32(np.inf))[:, None])
    rows, columns = np.divmod(cells, width)
    counts = np.bincount(rows, minlength=count)
    places = np.arange(len(cells)) - (np.cumsum(counts) - counts)[rows]
    kept = np.zeros((count, counts.max()), dtype=np.int64)
    values = np.full(kept.shape, -np.inf, dtype=np.float32)
    kept[rows, places], values[rows, places] = columns, cosines.ravel()[cells]
    return kept, values


def rank_by_cosine(
    embed: Callable[[Sequence[str]], Floats], terms: Sequence[str], candidates: Sequence[str], depth: int
) -> list[Ranking]:
    """Each term's nearest `candidates` other than itself. Sorted candidates make ties break by spelling."""
    starts = range(0, len(candidates), _CANDIDATES_AT_ONCE)
    blocks = (embed(candidates[start : start + _CANDIDATES_AT_ONCE]) for start in starts)
    own = own_spellings(terms, candidates)
    indices, cosines = nearest(embed(terms), blocks, depth + own.shape[1])
    kept = (indices >= 0) & (indices[:, :, None] != own[:, None, :]).all(axis=2)
    words = np.array(candidates, dtype=object)
    return [
        list(zip(words[row[keep][:depth]].tolist(), scores[keep].tolist(), strict=False))
        for row, scores, keep in zip(indices, cosines, kept, strict=True)
    ]


def own_spellings(terms: Sequence[str], candidates: Sequence[str]) -> Indices:
    """Per term, the candidates that spell it in any case, padded with -1."""
    found: dict[str, list[int]] = {term.casefold(): [] for term in terms}
    for index, candidate in enumerate(candidates):
        if (own := found.get(candidate.casefold())) is not None:
            own.append(index)
    width = max(map(len, found.values()), default=0)
    rows = [(found[term.casefold()] + [-1] * width)[:width] for term in terms]
    return np.array(rows, dtype=np.int64).reshape(len(terms), width)
