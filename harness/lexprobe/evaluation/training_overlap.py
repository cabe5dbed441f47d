"""Which items a tuned model met in training, so that memorising shows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lexprobe.inputs.relations import read_relations
from lexprobe.scoring.task import Example
from lexprobe.words import fold


class TrainingPairs:
    def __init__(self, path: Path, language: str) -> None:
        self._fold = partial(fold, language=language)
        relations = read_relations(path, strict=False)
        pairs = {(self._fold(pair.word1), self._fold(pair.word2)) for pair in relations}
        self._pairs = pairs | {(second, first) for first, second in pairs}
        self._words = {word for word, _ in self._pairs}

    def tags(self, examples: Sequence[Example]) -> dict[str, list[str]]:
        queries = [example.query for example in examples]
        seen = {"training": [self._has_word(query.term) or self._has_word(query.other) for query in queries]}
        if any(query.other for query in queries):
            seen["training pair"] = [self._has_pair(query.term, query.other) for query in queries]
        return {tag: ["seen" if flag else "unseen" for flag in flags] for tag, flags in seen.items()}

    def share_of_gold(self, examples: Sequence[Example]) -> float | None:
        seen = [
            self._has_pair(example.query.term, word)
            for example in examples
            for word in example.gold or [example.query.other]
            if word
        ]
        return sum(seen) / len(seen) if seen else None

    def _has_word(self, word: str) -> bool:
        return self._fold(word) in self._words

    def _has_pair(self, first: str, second: str) -> bool:
        return (self._fold(first), self._fold(second)) in self._pairs
