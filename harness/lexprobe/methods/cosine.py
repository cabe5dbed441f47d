"""Ranking and rating words by the cosine of their vectors."""

from collections.abc import Sequence

import numpy as np

from lexprobe.methods.method import Method
from lexprobe.methods.search import rank_by_cosine, unit_rows
from lexprobe.protocols import Answer, Embeds, Model, Questions, Ranking


class Cosine(Method):
    name = "cosine"
    kinds = ("hypernyms", "neighbours", "similarity")
    needs = frozenset({"embed"})

    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> Sequence[Answer]:
        return (rate_by_cosine if questions.kind == "similarity" else rank_words)(model, questions)


def rank_words(model: Model, questions: Questions) -> list[Ranking]:
    candidates = sorted(model.vocabulary()) if questions.candidates is None else questions.candidates
    return rank_by_cosine(
        model.embed, [query.term for query in questions.queries], candidates, questions.depth
    )


def rate_by_cosine(model: Embeds, questions: Questions) -> list[float | None]:
    words = [word for query in questions.queries for word in (query.term, query.other)]
    units, known = unit_rows(model.embed(words))
    cosines = np.einsum("ij,ij->i", units[::2], units[1::2])
    # Equal vectors tie at exactly 1, whatever the rounding of their length.
    cosines[(units[::2] == units[1::2]).all(axis=1)] = 1
    return [float(c) if both else None for c, both in zip(cosines, known[::2] & known[1::2], strict=True)]
