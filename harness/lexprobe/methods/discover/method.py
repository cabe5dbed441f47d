"""Weighing the evidence."""

from collections.abc import Mapping
from dataclasses import astuple
from operator import mul

import numpy as np
from pydantic import JsonValue

from lexprobe import english
from lexprobe.files import digest
from lexprobe.methods.discover.evidence import Evidence, Inquiry
from lexprobe.methods.discover.prompts import PROMPTS
from lexprobe.methods.discover.wording import is_name
from lexprobe.methods.method import Method
from lexprobe.protocols import Model, Questions, Ranking, best_first
from lexprobe.records import ModelKind

WEIGHTS = {
    # Without a vocabulary, a term's nearest category is wanted. Chosen on Battig's development split.
    "open": Evidence(direct=1, inherited=-0.3, sibling=-0.45, share=0, overlap=1.45, member=0.5),
    "labels": Evidence(direct=1, inherited=-0.6, sibling=0, share=0.3, overlap=1.75, member=1.0),
    # In a vocabulary, any ancestor is. Chosen on the development split of SemEval 1A.
    "concept": Evidence(direct=1, inherited=0.4, sibling=0, share=0.75, overlap=0.45, member=0.15),
    "name": Evidence(direct=1, inherited=0.65, sibling=0, share=1.35, overlap=0.25, member=0.15),
}
_TERMS_AT_ONCE = 768


class Discover(Method):
    needs = ("fill_mask",)
    track = "unsupervised"
    uses_word_list = True
    tuned = True

    def __init__(self, name: str, *, closed: bool) -> None:
        self.name, self._closed = name, closed

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {"prompts": digest(list(map(astuple, PROMPTS.values()))), "weights": digest(WEIGHTS)}

    def is_open(self, model_kind: ModelKind) -> bool:
        return not self._closed

    def prepare(self) -> None:
        english.article("apple")

    def answer(self, model: Model, questions: Questions) -> list[Ranking]:
        inquiry = Inquiry(model, questions)
        setting = "labels" if inquiry.few else None if questions.candidates else "open"
        terms = sorted({query.term for query in questions.queries})
        rankings = {}
        for start in range(0, len(terms), _TERMS_AT_ONCE):
            some = terms[start : start + _TERMS_AT_ONCE]
            for term, pool in zip(some, inquiry.gather(some), strict=True):
                weights = WEIGHTS[setting or ("name" if is_name(term) else "concept")]
                rankings[term] = _weighed(pool, weights)[: questions.depth]
        return [rankings[query.term] for query in questions.queries]


def _weighed(pool: Mapping[str, Evidence], weights: Evidence) -> Ranking:
    """Each answer's score is the logarithm of its share of the pool."""
    scores = np.array([sum(map(mul, evidence, weights)) for evidence in pool.values()])
    return best_first(zip(pool, (scores - np.logaddexp.reduce(scores)).tolist(), strict=True))
