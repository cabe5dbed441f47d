"""Which items a tuned model met in training, so that memorising shows."""

from collections.abc import Sequence
from pathlib import Path

from lexprobe.inputs.relations import read_relations
from lexprobe.scoring.task import Example


class TrainingPairs:
    def __init__(self, path: Path) -> None:
        pairs = {(r.word1.casefold(), r.word2.casefold()) for r in read_relations(path)}
        self._pairs = pairs | {(second, first) for first, second in pairs}
        self._words = {word for word, _ in self._pairs}

    def tags(self, examples: Sequence[Example]) -> dict[str, list[str]]:
        words = [{e.query.term.casefold(), (e.query.other or e.query.term).casefold()} for e in examples]
        seen = {"training": [not own.isdisjoint(self._words) for own in words]}
        if any(example.query.other for example in examples):
            seen["training pair"] = [self._holds(e.query.term, e.query.other) for e in examples]
        return {tag: ["seen" if flag else "unseen" for flag in flags] for tag, flags in seen.items()}

    def share_of_gold(self, examples: Sequence[Example]) -> float | None:
        held = [
            self._holds(e.query.term, word) for e in examples for word in e.gold or [e.query.other] if word
        ]
        return sum(held) / len(held) if held else None

    def _holds(self, first: str, second: str) -> bool:
        return (first.casefold(), second.casefold()) in self._pairs
