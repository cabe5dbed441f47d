"""The task's own files: a term per line, its hypernyms on the same line of another file, and a vocabulary."""

from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example
from lexprobe_tasks.protocols import semeval

PARTS = {"test": ("test",), "dev": ("training", "trial")}


def read(data: TaskData) -> Dataset:
    examples = [example for part in PARTS[data.split] for example in _terms(data, part)]
    return semeval.dataset(examples, data.lines("*.vocabulary.txt"), lambda: _terms(data, "training"))


def _terms(data: TaskData, part: str) -> list[Example]:
    lines = zip(data.lines(f"*.{part}.data.txt"), data.lines(f"*.{part}.gold.txt"), strict=True)
    examples = []
    for number, (line, gold) in enumerate(lines, 1):
        text, _, kind = line.partition("\t")
        examples.append(semeval.term(f"{part}-{number}", text, "Entity" in kind, gold.split("\t")))
    return examples
