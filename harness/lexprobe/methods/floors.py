"""Answers that need no model. A model's score means something only above theirs."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lexprobe.methods.method import Method
from lexprobe.methods.search import own_spellings, without_term
from lexprobe.protocols import Answer, Model, Questions, Ranking, best_first
from lexprobe.records import ModelKind, Track
from lexprobe.words import fold

_EVERY_KIND = ("hypernyms", "neighbours", "choice", "similarity")


class FixedAnswers(Method):
    """The same answers to every query. Its hints are those answers, best first."""

    kinds = _EVERY_KIND

    def __init__(self, name: str, *, hint: str, track: Track) -> None:
        self.name, self.hint, self.track = name, hint, track

    def is_open(self, model_kind: ModelKind) -> bool:
        return True

    def answer(self, model: Model, questions: Questions) -> Sequence[Answer]:
        if questions.kind == "similarity":
            return [0.0] * len(questions.queries)
        ranking = [(word, -float(rank)) for rank, word in enumerate(questions.hints)]
        if questions.kind == "choice":
            scores, last = dict(ranking), -len(ranking)
            return [
                best_first((option.word, scores.get(option.word, last)) for option in query.options)
                for query in questions.queries
            ]
        language, shared = questions.language, ranking[: questions.depth]
        if questions.candidates is None:
            return [shared] * len(questions.queries)
        spellings = own_spellings(questions.terms, questions.hints, language)
        return [
            without_term(term, ranking, language)[: questions.depth] if is_listed else shared
            for term, is_listed in zip(questions.terms, spellings, strict=True)
        ]


class Overlap(Method):
    """The Jaccard overlap of two words' character trigrams."""

    name = "overlap"
    kinds = _EVERY_KIND
    track = "unsupervised"

    def answer(self, model: Model, questions: Questions) -> Sequence[Answer]:
        def jaccard(*pair: str) -> float:
            first, second = (_trigrams(word, questions.language) for word in pair)
            return len(first & second) / len(first | second)

        if questions.kind == "similarity":
            return [jaccard(query.term, query.other) for query in questions.queries]
        if questions.kind == "choice":
            return [
                best_first((option.word, jaccard(query.term, option.word)) for option in query.options)
                for query in questions.queries
            ]
        terms = questions.terms
        candidates = questions.candidates or sorted({word for term in terms for word in term.split()})
        return _rank_by_overlap(terms, candidates, questions.depth, questions.language)


def _trigrams(word: str, language: str) -> set[str]:
    padded = f" {fold(word, language)} "
    return {padded[start : start + 3] for start in range(max(1, len(padded) - 2))}


def _rank_by_overlap(
    terms: Sequence[str], candidates: Sequence[str], depth: int, language: str
) -> list[Ranking]:
    """A candidate that shares no trigram with the term is not ranked."""
    holders = defaultdict(list)
    sizes = np.zeros(len(candidates))
    for index, candidate in enumerate(candidates):
        trigrams = _trigrams(candidate, language)
        sizes[index] = len(trigrams)
        for trigram in trigrams:
            holders[trigram].append(index)
    postings = {trigram: np.array(indices) for trigram, indices in holders.items()}
    rankings: list[Ranking] = []
    for term, own in zip(terms, own_spellings(terms, candidates, language), strict=True):
        trigrams = _trigrams(term, language)
        met = np.concatenate(
            [np.zeros(0, dtype=np.int64), *(postings[t] for t in trigrams & postings.keys())]
        )
        indices, shared = np.unique(met, return_counts=True)
        overlap = shared / (len(trigrams) + sizes[indices] - shared)
        order = np.argsort(-overlap, kind="stable")[: depth + len(own)]
        best = zip(indices[order].tolist(), overlap[order].tolist(), strict=True)
        rankings.append([(candidates[index], score) for index, score in best if index not in own][:depth])
    return rankings
