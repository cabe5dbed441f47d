"""Choosing among an item's own options."""

from collections import defaultdict

from lexprobe.methods.method import Method
from lexprobe.methods.whole_words import word_scores
from lexprobe.protocols import Model, Questions, Ranking, best_first


class Likelihood(Method):
    name = "likelihood"
    kinds = ("choice",)
    needs = ("score_words",)
    track = "unsupervised"

    def answer(self, model: Model, questions: Questions) -> list[Ranking]:
        words: dict[str, set[str]] = defaultdict(set)
        for query in questions.queries:
            for option in query.options:
                words[option.prompt].add(option.word)
        by_prompt = word_scores(model, list(words), list(map(sorted, words.values())))
        scores = dict(zip(words, by_prompt, strict=True))
        return [
            best_first((option.word, scores[option.prompt][option.word]) for option in query.options)
            for query in questions.queries
        ]
