"""Our own extraction: one score for two nouns from all sources at once, for the graded objective to distil.

The constants were fitted on the development split of wordnet-neighbours.
"""

from collections.abc import Mapping, Sequence
from math import exp, log10
from statistics import fmean

import numpy as np

from lexprobe.extraction.pairs import Neighbours, Steps, directed, unordered
from lexprobe.inputs.relations import Relation
from lexprobe.methods.search import rank_by_scores
from lexprobe.methods.substitutes import AnswerSpace
from lexprobe.methods.whitening import whitened
from lexprobe.protocols import FillsMask, Floats, Model, best_first

JOINED_K = 12
VECTORS_WEIGHT = 2.5
"""Of a source of vectors, unless the user weighs it. A masked LM's answers have 1."""
SHORTLIST = 100
HUB_K = 10
HUB_PENALTY = 0.4
"""Times a noun's mean score with its HUB_K nearest, since some nouns (hubs) are near everything."""
RARITY_PENALTY = 0.07
"""For each tenfold rise in a noun's rank by frequency."""
HEAD_BONUS = 0.1
"""When one noun ends in the other, as blackbird does in bird."""
SHARPNESS = 12
"""A pair's score is the exponential of this many times its sum."""


def joined_steps(
    model: FillsMask | None,
    spaces: Sequence[Model],
    weights: Sequence[float],
    nouns: Sequence[str],
    k: int | None,
) -> Steps:
    """`weights` are those of `spaces`."""
    k = k or JOINED_K
    weighted = list(zip(spaces, weights or [VECTORS_WEIGHT for _ in spaces], strict=True))
    shortlists = _shortlists(model, weighted, sorted(nouns), max(SHORTLIST, k))
    rarity = _rarity(spaces, nouns)
    penalties = {
        noun: HUB_PENALTY * fmean(score for _, score in ranking[:HUB_K]) + RARITY_PENALTY * rarity[noun]
        for noun, ranking in shortlists.items()
    }

    def adjusted(noun: str, other: str, score: float) -> float:
        headed = noun.endswith(other) or other.endswith(noun)
        return score + (HEAD_BONUS if headed else 0) - penalties[noun] - penalties[other]

    neighbours = {
        noun: best_first(((other, adjusted(noun, other, s)) for other, s in ranking if other in penalties), k)
        for noun, ranking in shortlists.items()
    }
    pairs = {unordered(relation): relation.score or 0 for relation in directed(neighbours)}
    return {
        "joined, first neighbour": directed({noun: ranking[:1] for noun, ranking in shortlists.items()}),
        "adjusted, first neighbour": directed({noun: ranking[:1] for noun, ranking in neighbours.items()}),
        "adjusted": [Relation(*pair, exp(SHARPNESS * score)) for pair, score in sorted(pairs.items())],
    }


def _shortlists(
    model: FillsMask | None, spaces: Sequence[tuple[Model, float]], nouns: Sequence[str], depth: int
) -> Neighbours:
    """By the weighted mean of the sources' scores. A noun that no source knows is left out."""
    answers = AnswerSpace(model, nouns) if model else None
    blocks = [whitened(space.embed(nouns)) * weight**0.5 for space, weight in spaces]
    vectors = np.hstack([np.zeros((len(nouns), 0), np.float32), *blocks])
    known = np.asarray(vectors.any(axis=1)) | bool(answers)
    total = (1 if answers else 0) + sum(weight for _, weight in spaces)
    rows = {noun: row for row, noun in enumerate(nouns)}

    def scores(terms: Sequence[str]) -> Floats:
        sums: Floats = vectors[[rows[term] for term in terms]] @ vectors.T
        if answers:
            sums += np.nan_to_num(answers.scores(terms), copy=False, neginf=0)
        sums[:, ~known] = -np.inf
        return sums / total

    terms = [noun for noun in nouns if known[rows[noun]]]
    rankings = rank_by_scores(scores, terms, nouns, depth)
    return {term: ranking for term, ranking in zip(terms, rankings, strict=True) if ranking}


def _rarity(spaces: Sequence[Model], nouns: Sequence[str]) -> Mapping[str, float]:
    """The logarithm of a noun's rank in the first vectors file, which lists its commonest words first."""
    words = next((space.vocabulary() for space in spaces if space.kind == "static"), ())
    wanted = set(nouns)
    ranks = {word: rank for rank, word in enumerate((word for word in words if word in wanted), 1)}
    return {noun: log10(ranks.get(noun, len(nouns)) / len(nouns)) for noun in nouns}
