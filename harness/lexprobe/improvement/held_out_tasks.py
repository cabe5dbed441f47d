"""The pairs that were held out of training, as tasks: their terms are new to the model."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import yaml

from lexprobe.extraction.holding_out import spelling_hash
from lexprobe.files import write_atomically
from lexprobe.inputs.relations import Relation, write_table
from lexprobe.scoring.task import Task
from lexprobe.scoring.user_tasks import read_task

_MOST_TERMS = {"neighbours": 5000, "hypernyms": 200}
"""A prompt takes up to a second to rank a taxonomy's phrases for one term."""


def held_out_tasks(relations: Sequence[Relation], held: Collection[str], folder: Path) -> Iterator[Task]:
    """One for each kind of relation that has a held-out term. Its files are written into `folder`."""
    neighbours = [(each.word1, each.word2) for each in relations if each.kind == "neighbour"]
    by_kind = {
        "neighbours": [*neighbours, *((second, first) for first, second in neighbours)],
        "hypernyms": [each.upwards for each in relations if each.kind != "neighbour"],
    }
    for kind, pairs in by_kind.items():
        pairs = [(term, answer) for term, answer in pairs if term != answer]
        terms = set(
            sorted({term for term, _ in pairs if term in held}, key=spelling_hash)[: _MOST_TERMS[kind]]
        )
        if not terms:
            continue
        name = f"held-out-{kind}"
        write_table(folder / f"{name}.tsv", [("term", "answer"), *sorted(p for p in pairs if p[0] in terms)])
        write_atomically(folder / f"{name}.txt", "".join(sorted({f"{answer}\n" for _, answer in pairs})))
        # No word holds a tab, so none is taken for a list of answers.
        keys = {"data": f"{name}.tsv", "candidates": f"{name}.txt", "kind": kind, "separator": "\t"}
        write_atomically(folder / f"{name}.yaml", yaml.safe_dump(keys))
        yield read_task(folder / f"{name}.yaml")
