"""How many pairs each step of an extraction gave, and how many of them WordNet agrees with."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexprobe.errors import unknown
from lexprobe.extraction.lexicon import TASK
from lexprobe.extraction.pairs import Steps
from lexprobe.inputs.relations import Relation
from lexprobe.rendering.tables import Table, as_text
from lexprobe.scoring.catalog import find_task


@dataclass(frozen=True)
class Stage:
    name: str
    pairs: int
    judged: int
    """The pairs of common nouns with a word whose WordNet neighbours are known."""
    accuracy: float | None


@dataclass(frozen=True)
class Extraction:
    relations: Sequence[Relation]
    stages: Sequence[Stage]

    def __repr__(self) -> str:
        return stage_table(self.stages)


class Accuracy:
    """Judges pairs by the gold of wordnet-neighbours: of one split, or else of both."""

    def __init__(self, split: str | None = None) -> None:
        task = find_task(TASK)
        if split is not None and split not in task.spec.splits:
            raise unknown("split", split, task.spec.splits)
        datasets = [task.load(name) for name in ([split] if split else task.spec.splits)]
        self._nouns = set(datasets[0].candidates)
        self._gold = {e.query.term: set(e.gold) for dataset in datasets for e in dataset.examples}

    def stages(self, steps: Steps) -> list[Stage]:
        return [self._stage(name, relations) for name, relations in steps.items()]

    def _stage(self, name: str, relations: Sequence[Relation]) -> Stage:
        pairs = [(r.word1, r.word2) if r.word1 in self._gold else (r.word2, r.word1) for r in relations]
        right = [b in self._gold[a] for a, b in pairs if a in self._gold and b in self._nouns]
        return Stage(name, len(relations), len(right), sum(right) / len(right) if right else None)


def stage_table(stages: Sequence[Stage]) -> str:
    rows = [
        (s.name, f"{s.pairs:,}", f"{s.judged:,}", "" if s.accuracy is None else f"{100 * s.accuracy:.1f}")
        for s in stages
    ]
    return as_text(Table(("Stage", "Pairs", "Judged", "WordNet accuracy"), rows))
