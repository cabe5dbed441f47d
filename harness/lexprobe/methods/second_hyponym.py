"""Prompts with a second hyponym that is found in static vectors, not given by the label."""

from collections.abc import Sequence

from pydantic import JsonValue

from lexprobe.methods.prompting import Prompting
from lexprobe.methods.search import rank_by_cosine
from lexprobe.methods.templates import fill
from lexprobe.protocols import Model, Query, Questions, Ranking

_COMMONEST_WORDS = 50_000
_NEIGHBOURS_TRIED = 20


class FoundHyponym(Prompting):
    def __init__(
        self, name: str, template: str, vectors: Model | None = None, vectors_hash: str = ""
    ) -> None:
        """Without vectors it can describe itself, but not answer."""
        super().__init__(name, template)
        self._vectors, self._vectors_hash = vectors, vectors_hash

    @property
    def settings(self) -> dict[str, JsonValue]:
        return super().settings | {"vectors": self._vectors_hash}

    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> list[Ranking]:
        assert self._vectors is not None
        words = sorted(word for word in self._vectors.vocabulary()[:_COMMONEST_WORDS] if word.isalpha())
        terms = [query.term for query in questions.queries]
        neighbours = rank_by_cosine(self._vectors.embed, terms, words, _NEIGHBOURS_TRIED)
        return super().answer(model, questions, list(map(_second, questions.queries, neighbours)))


def _second(query: Query, neighbours: Ranking) -> str:
    """The nearest word that is no other form of the term; the term itself if it has no vector."""
    term = query.term.casefold()
    stem = term[: max(3, len(term) - 1)]
    others = (word for word, _ in neighbours if len(term) < 3 or not word.casefold().startswith(stem))
    word = next(others, query.term)
    return fill("{A x}" if query.entity else "{a x}", Query(word, bare=query.bare))
