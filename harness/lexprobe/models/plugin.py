"""A user's own Python object as a model, with its outputs checked."""

import runpy
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

from lexprobe.errors import LexprobeError
from lexprobe.models.loaded import LoadedModel
from lexprobe.models.spec import ModelInfo
from lexprobe.protocols import Floats, Ranking
from lexprobe.records import ModelKind

_ABILITIES = ("fill_mask", "score_words", "shortlist_words", "embed", "vocabulary")


class PlugIn(LoadedModel):
    def __init__(self, model: Any, kind: ModelKind | None = None, lacks: str | None = None) -> None:
        self._model, self._name = model, type(model).__name__
        abilities = frozenset(name for name in _ABILITIES if callable(getattr(model, name, None)))
        prompted = bool(abilities & {"fill_mask", "score_words"})
        if not prompted and "embed" not in abilities:
            raise LexprobeError(
                f"a {self._name} is not a model: give it embed(words) or fill_mask(prompts, top_k)."
            )
        if "score_words" in abilities:
            abilities |= {"rank_words"}
        absent = " or ".join(
            f"{name}()" for name in ("fill_mask", "score_words", "embed") if name not in abilities
        )
        self.info = ModelInfo(
            kind=kind or ("masked-lm" if prompted else "encoder"),
            abilities=abilities,
            lacks=lacks or f"has no {absent}",
        )

    def fill_mask(self, prompts: Sequence[str], top_k: int) -> list[Ranking]:
        return self._rankings(
            "fill_mask", self._model.fill_mask(list(prompts), top_k=top_k), len(prompts), top_k
        )

    def shortlist_words(self, prompts: Sequence[str], words: Sequence[str], top_k: int) -> list[Ranking]:
        found = self._model.shortlist_words(list(prompts), words, top_k)
        return self._rankings("shortlist_words", found, len(prompts), top_k)

    def score_words(self, prompts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Floats]:
        scores = [self._numbers("score_words", row) for row in self._model.score_words(list(prompts), words)]
        if [row.shape for row in scores] != [(len(own),) for own in words] or any(
            np.isnan(r).any() for r in scores
        ):
            raise LexprobeError(f"{self._name}.score_words must give a number for each word of each prompt.")
        return scores

    def embed(self, words: Sequence[str], language: str = "en") -> Floats:
        vectors = self._numbers("embed", self._model.embed(list(words)))
        if vectors.ndim != 2 or len(vectors) != len(words):
            raise LexprobeError(
                f"{self._name}.embed gave the shape {vectors.shape} for {len(words)} words. "
                "It must give a row per word, of zeros for an unknown one."
            )
        return vectors

    def vocabulary(self) -> Sequence[str]:
        return list(self._model.vocabulary())

    def _numbers(self, ability: str, output: Any) -> Floats:
        try:
            return np.asarray(
                output.detach().float().cpu() if hasattr(output, "detach") else output, np.float32
            )
        except (TypeError, ValueError) as error:
            raise LexprobeError(
                f"{self._name}.{ability} must give numbers alone, in rows of the right length: {error}"
            ) from error

    def _rankings(self, ability: str, output: Any, count: int, top_k: int) -> list[Ranking]:
        problem = f"{self._name}.{ability} must give, for each prompt, a list of (word, log-probability)."
        try:
            rankings = [[(str(word), float(score)) for word, score in ranking] for ranking in output]
        except (TypeError, ValueError) as error:
            raise LexprobeError(problem) from error
        if len(rankings) != count or any(np.isnan(score) for ranking in rankings for _, score in ranking):
            raise LexprobeError(problem)
        return [sorted(ranking, key=lambda entry: (-entry[1], entry[0]))[:top_k] for ranking in rankings]


def import_model(reference: str) -> Any:
    """The object at `file.py:name` or `package.module:name`; a class or function is called to make it."""
    module, _, name = reference.rpartition(":")
    try:
        found = runpy.run_path(module)[name] if module.endswith(".py") else resolve_name(reference)
    except (ImportError, AttributeError, KeyError, OSError) as error:
        raise LexprobeError(f"{reference} can't be imported: {type(error).__name__}: {error}") from error
    is_model = not isinstance(found, type) and any(hasattr(found, ability) for ability in _ABILITIES)
    return found() if callable(found) and not is_model else found
