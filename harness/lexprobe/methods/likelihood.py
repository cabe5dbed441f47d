"""Choosing among an item's own options."""

from collections import defaultdict
from collections.abc import Sequence

from lexprobe.methods.method import Method
from lexprobe.methods.whole_words import scored
from lexprobe.protocols import Model, Questions, Ranking, best_first


class Likelihood(Method):
    name = "likelihood"
    kinds = ("choice",)
    needs = frozenset({"score_words"})

    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> list[Ranking]:
        words: dict[str, set[str]] = defaultdict(set)
        for query in questions.queries:
            for option in query.options:
                words[option.prompt].add(option.word)
        rows = scored(model, list(words), [sorted(own) for own in words.values()])
        scores = {prompt: dict(row) for prompt, row in zip(words, rows, strict=True)}
        return [
            best_first((o.word, scores[o.prompt][o.word]) for o in query.options)
            for query in questions.queries
        ]
