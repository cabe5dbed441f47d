"""A user's own Python object as a model, with its outputs checked."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.spec import ModelInfo
from lexprobe.protocols import Floats, Ranking, best_first
from lexprobe.records import EmbeddingConfig
from lexprobe.user_code import import_object

T = TypeVar("T")

_MAIN_ABILITIES = ("fill_mask", "score_words", "embed")
_ABILITIES = (*_MAIN_ABILITIES, "shortlist_words", "vocabulary")
_ROUNDING = 1e-5
"""How far above 0 the logarithm of a certain answer's probability may come out."""


class PlugIn(LoadedModel):
    def __init__(
        self, model: Any, prefix: str | None = None, batch_size: int | None = None, name: str | None = None
    ) -> None:
        self._model, self._name = model, name or type(model).__name__
        self._prefix, self._batch_size = prefix or "", batch_size
        self._dimensions: int | None = None
        abilities = {name for name in _ABILITIES if callable(getattr(model, name, None))}
        if abilities.isdisjoint(_MAIN_ABILITIES):
            raise LexprobeError(
                f"a {self._name} is not a model: give it embed(words) or fill_mask(prompts, top_k)."
            )
        if "score_words" in abilities:
            abilities.add("rank_words")
        absent = " or ".join(f"{name}()" for name in _MAIN_ABILITIES if name not in abilities)
        self.info = ModelInfo(
            kind="masked-lm" if abilities & {"fill_mask", "score_words"} else "encoder",
            abilities=frozenset(abilities),
            lacks=f"has no {absent}",
            embedding=EmbeddingConfig(prefix=self._prefix),
        )

    def fill_mask(self, prompts: Sequence[str], top_k: int) -> list[Ranking]:
        rankings = []
        for batch in self._batches(prompts):
            output = self._model.fill_mask(batch, top_k=top_k)
            rankings += self._rankings("fill_mask", output, len(batch), top_k)
        return rankings

    def shortlist_words(self, prompts: Sequence[str], words: Sequence[str], top_k: int) -> list[Ranking]:
        rankings = []
        for batch in self._batches(prompts):
            output = self._model.shortlist_words(batch, list(words), top_k)
            rankings += self._rankings("shortlist_words", output, len(batch), top_k)
        if others := {word for ranking in rankings for word, _ in ranking}.difference(words):
            raise LexprobeError(
                f"{self._name}.shortlist_words gave {min(others)!r}. It must choose among the given words."
            )
        return rankings

    def score_words(self, prompts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Floats]:
        batches = map(self._score_batch, self._batches(prompts), self._batches(words))
        return [row for rows in batches for row in rows]

    def embed(self, words: Sequence[str], language: str = "en") -> Floats:
        return np.concatenate([self._embed_batch(batch) for batch in self._batches(words)])

    def vocabulary(self) -> Sequence[str]:
        output = self._model.vocabulary()
        words = list(output) if np.iterable(output) and not isinstance(output, str) else []
        if not words or not all(isinstance(word, str) for word in words):
            raise LexprobeError(f"{self._name}.vocabulary must give a list of words, as strings.")
        return list(dict.fromkeys(words))

    def _batches(self, inputs: Sequence[T]) -> list[list[T]]:
        size = self._batch_size or max(1, len(inputs))
        return [list(inputs[start : start + size]) for start in range(0, len(inputs), size)]

    def _score_batch(self, prompts: list[str], words: Sequence[Sequence[str]]) -> list[Floats]:
        output = self._model.score_words(prompts, [list(given) for given in words])
        rows = [self._numbers("score_words", row) for row in output] if np.iterable(output) else []
        if [row.shape for row in rows] != [(len(given),) for given in words]:
            raise LexprobeError(f"{self._name}.score_words must give a number for each word of each prompt.")
        for row in rows:
            self._check_log_probabilities("score_words", row)
        return rows

    def _embed_batch(self, words: Sequence[str]) -> Floats:
        vectors = self._numbers("embed", self._model.embed([self._prefix + word for word in words]))
        if vectors.ndim != 2 or len(vectors) != len(words) or not vectors.shape[1]:
            raise LexprobeError(
                f"{self._name}.embed gave the shape {vectors.shape} for {len(words)} words. "
                "It must give a row per word, of zeros for an unknown one."
            )
        if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
            raise LexprobeError(
                f"{self._name}.embed gave NaN or infinity for {words[int(is_finite.argmin())]!r}. "
                "For an unknown word, give zeros."
            )
        if self._dimensions not in (None, vectors.shape[1]):
            raise LexprobeError(
                f"{self._name}.embed gave vectors of {self._dimensions} numbers, and then of "
                f"{vectors.shape[1]}. A word's vector must not depend on the other words of a call."
            )
        self._dimensions = vectors.shape[1]
        return vectors

    def _numbers(self, ability: str, output: Any) -> Floats:
        """A copy, since the model may fill the same array again."""
        if hasattr(output, "detach"):
            output = output.detach().float().cpu().numpy()
        try:
            return np.array(output, dtype=np.float32)
        except (TypeError, ValueError, RuntimeError) as error:
            raise LexprobeError(
                f"{self._name}.{ability} must give numbers alone, in rows of the right length: {error}"
            ) from error

    def _rankings(self, ability: str, output: Any, count: int, top_k: int) -> list[Ranking]:
        problem = f"{self._name}.{ability} must give, for each prompt, a list of (word, log-probability)."
        try:
            # Decoding leaves a space before a byte-level token. str.strip also refuses a token's id.
            rankings = [[(str.strip(word), float(score)) for word, score in ranking] for ranking in output]
        except (TypeError, ValueError) as error:
            raise LexprobeError(problem) from error
        if len(rankings) != count:
            raise LexprobeError(problem)
        for ranking in rankings:
            self._check_log_probabilities(ability, np.array([score for _, score in ranking], np.float32))
        # A word that is listed twice keeps its higher score, which sorts last.
        return [best_first(dict(sorted(ranking)).items(), top_k) for ranking in rankings]

    def _check_log_probabilities(self, ability: str, scores: Floats) -> None:
        if np.isnan(scores).any():
            raise LexprobeError(f"{self._name}.{ability} gave NaN. For an impossible word, give -inf.")
        highest = scores.max(initial=0)
        # The probabilities of rare words can all be as small as a rounding error.
        if highest > _ROUNDING or (highest > 0 and scores.min() >= 0):
            raise LexprobeError(
                f"{self._name}.{ability} gave the score {highest:.3g}, and no log-probability is above 0. "
                "Take the log of probabilities, or the log_softmax of logits."
            )


def import_model(reference: str) -> object:
    """The object at `file.py:name` or `package.module:name`; a class or function is called to make it."""
    found = import_object(reference)
    is_model = not isinstance(found, type) and any(hasattr(found, ability) for ability in _ABILITIES)
    return found() if callable(found) and not is_model else found
