"""A masked LM's answers about a word as the word's vector.

Two words are neighbours if they get like answers, and more so if one is among the answers for the other.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from lexprobe.methods.method import Method
from lexprobe.methods.search import rank_by_scores, unit_rows
from lexprobe.methods.templates import fill
from lexprobe.protocols import Answer, FillsMask, Floats, Model, Query, Questions

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Columns = NDArray[np.int32]

PROMPTS = ("{a x} or a [MASK].", "{a x} is a kind of [MASK].")
ANSWERS = 500
POWER = 0.1
"""Flattens the probabilities, so that the first few answers don't outweigh the rest."""
DIMENSIONS = 400
MENTION_WEIGHT = 2

_WORDS_AT_ONCE = 1024


class Substitutes(Method):
    name = "substitutes"
    kinds = ("neighbours",)
    needs = ("fill_mask",)
    track = "unsupervised"
    tuned = True

    @property
    def settings(self) -> dict[str, JsonValue]:
        sizes = {
            "answers": ANSWERS,
            "power": POWER,
            "dimensions": DIMENSIONS,
            "mention_weight": MENTION_WEIGHT,
        }
        return {"prompts": list(PROMPTS), **sizes}

    def answer(self, model: Model, questions: Questions) -> Sequence[Answer]:
        candidates = sorted(model.vocabulary()) if questions.candidates is None else questions.candidates
        scores = AnswerSpace(model, candidates).scores
        return rank_by_scores(scores, questions.terms, candidates, questions.depth, questions.language)


class AnswerSpace:
    """Fitted to the candidates alone, so a term's scores don't depend on the other terms."""

    def __init__(self, model: FillsMask, candidates: Sequence[str]) -> None:
        self._model = model
        self._rows = {word: row for row, word in enumerate(candidates)}
        self._columns: dict[tuple[str, str], int] = {}
        """By prompt and answer."""
        answers = self._answers(candidates, grow=True)
        # An answer that fits anything says little.
        self._weights = ((answers * answers).mean(axis=0) + 1e-12) ** -0.25
        self._profiles = self._weighted(answers)
        self._basis = _main_directions(self._profiles)
        reduced = self._profiles @ self._basis
        self._centre = reduced.mean(axis=0)
        self._vectors = unit_rows(reduced - self._centre)[0]
        self._as_answers = self._one_hot(candidates).T.tocsr()
        self._by_answer = self._profiles.T.tocsr()

    def scores(self, terms: Sequence[str]) -> Floats:
        """By term and candidate."""
        if all(term in self._rows for term in terms):
            profiles = self._profiles[[self._rows[term] for term in terms]]
        else:
            profiles = self._weighted(self._answers(terms))
        likeness = unit_rows(profiles @ self._basis - self._centre)[0] @ self._vectors.T
        mentions = profiles @ self._as_answers + self._one_hot(terms) @ self._by_answer
        scores: Floats = likeness + MENTION_WEIGHT * mentions.toarray()
        scores[profiles.sum(axis=1) == 0] = -np.inf
        return scores

    def _answers(self, words: Sequence[str], *, grow: bool = False) -> "csr_array":
        cells = []
        for start in range(0, len(words), _WORDS_AT_ONCE):
            for prompt in PROMPTS:
                prompts = [fill(prompt, Query(word)) for word in words[start : start + _WORDS_AT_ONCE]]
                for row, ranking in enumerate(self._model.fill_mask(prompts, ANSWERS), start):
                    if grow:
                        columns = [
                            self._columns.setdefault((prompt, w), len(self._columns)) for w, _ in ranking
                        ]
                    else:
                        columns = [self._columns.get((prompt, w), -1) for w, _ in ranking]
                    weights = np.exp(POWER * np.array([[score for _, score in ranking]], np.float32))
                    # So that the answer at the cut has no weight, whichever side of it it falls.
                    weights -= weights.min() if len(ranking) == ANSWERS else 0
                    cells.append((row, np.array(columns, np.int32), unit_rows(weights)[0][0]))
        return self._matrix(len(words), cells)

    def _one_hot(self, words: Sequence[str]) -> "csr_array":
        columns = np.array(
            [[self._columns.get((prompt, w), -1) for prompt in PROMPTS] for w in words], np.int32
        )
        return self._matrix(
            len(words), [(row, own, np.ones(len(own), "f4")) for row, own in enumerate(columns)]
        )

    def _matrix(self, height: int, cells: Sequence[tuple[int, Columns, Floats]]) -> "csr_array":
        """From rows' columns and values. The column -1 is left out."""
        from scipy.sparse import csr_array

        rows, columns, values = zip(*cells, strict=True)
        places = np.stack(
            [np.repeat(np.array(rows, np.int32), list(map(len, columns))), np.concatenate(columns)]
        )
        known = places[1] >= 0
        return csr_array((np.concatenate(values)[known], places[:, known]), (height, len(self._columns)))

    def _weighted(self, answers: "csr_array") -> "csr_array":
        """Rows of length 1."""
        answers.data *= self._weights[answers.indices]
        lengths = np.sqrt((answers * answers).sum(axis=1))
        answers.data /= np.repeat(np.maximum(lengths, 1e-12), np.diff(answers.indptr))
        return answers


def _main_directions(rows: "csr_array") -> Floats:
    """A basis for about the span of the first singular vectors, by a seeded randomised range finder."""
    mixture = np.random.default_rng(0).standard_normal((rows.shape[0], min(DIMENSIONS, *rows.shape)), "f4")
    rough = np.linalg.qr(rows.T @ mixture).Q
    basis: Floats = np.linalg.qr(rows.T @ (rows @ rough)).Q
    return basis
