"""Answers that need no model. A model's score means something only above theirs."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lexprobe.methods.method import Method, Wish
from lexprobe.methods.prompting import without
from lexprobe.methods.search import own_spellings
from lexprobe.protocols import Answer, Model, Questions, Ranking, best_first
from lexprobe.records import ModelKind, Track


class FixedAnswers(Method):
    """The same answers to every query. They come as a hint, joined by tabs."""

    kinds = ("hypernyms", "neighbours", "choice", "similarity")

    def __init__(self, name: str, hint: str, track: Track) -> None:
        self.name, self.hint, self.track = name, hint, track

    def wants_candidates(self, model_kind: ModelKind) -> Wish:
        return "never"

    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> Sequence[Answer]:
        if questions.kind == "similarity":
            return [0.0] * len(questions.queries)
        words = hints[0].split("\t") if hints and hints[0] else []
        ranking = [(word, -float(rank)) for rank, word in enumerate(words)]
        if questions.kind == "choice":
            scores = dict(ranking)
            return [
                best_first((option.word, scores.get(option.word, -len(words))) for option in query.options)
                for query in questions.queries
            ]
        if questions.candidates is None:
            return [ranking[: questions.depth]] * len(questions.queries)
        return [without(query.term, ranking)[: questions.depth] for query in questions.queries]


class Overlap(Method):
    """The Jaccard overlap of two words' character trigrams."""

    name = "overlap"
    kinds = ("hypernyms", "neighbours", "choice", "similarity")

    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> Sequence[Answer]:
        queries = questions.queries
        if questions.kind == "similarity":
            return [_jaccard(query.term, query.other) for query in queries]
        if questions.kind == "choice":
            return [
                best_first((o.word, _jaccard(query.term, o.word)) for o in query.options) for query in queries
            ]
        terms = [query.term for query in queries]
        candidates = questions.candidates or sorted({word for term in terms for word in term.split()})
        return _rank_by_overlap(terms, candidates, questions.depth)


def _trigrams(word: str) -> set[str]:
    padded = f" {word.casefold()} "
    return {padded[start : start + 3] for start in range(max(1, len(padded) - 2))}


def _jaccard(first: str, second: str) -> float:
    return len(_trigrams(first) & _trigrams(second)) / len(_trigrams(first) | _trigrams(second))


def _rank_by_overlap(terms: Sequence[str], candidates: Sequence[str], depth: int) -> list[Ranking]:
    """A candidate that shares no trigram with the term is not ranked."""
    holders = defaultdict(list)
    sizes = np.zeros(len(candidates))
    for index, candidate in enumerate(candidates):
        trigrams = _trigrams(candidate)
        sizes[index] = len(trigrams)
        for trigram in trigrams:
            holders[trigram].append(index)
    postings = {trigram: np.array(indices) for trigram, indices in holders.items()}
    rankings: list[Ranking] = []
    for term, own in zip(terms, own_spellings(terms, candidates), strict=True):
        trigrams = _trigrams(term)
        met = np.concatenate(
            [np.zeros(0, dtype=np.int64), *(postings[t] for t in trigrams & postings.keys())]
        )
        indices, shared = np.unique(met, return_counts=True)
        overlap = shared / (len(trigrams) + sizes[indices] - shared)
        order = np.argsort(-overlap, kind="stable")[: depth + len(own)]
        best = zip(indices[order].tolist(), overlap[order].tolist(), strict=True)
        itself = set(own.tolist())
        rankings.append([(candidates[index], score) for index, score in best if index not in itself][:depth])
    return rankings
