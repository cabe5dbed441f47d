"""Items (category, word) from the norms, with the hints that the paper's experiments use."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from lexprobe.methods.templates import fill
from lexprobe.records import Record
from lexprobe.scoring.packs import TaskData
from lexprobe.scoring.task import Dataset, Example
from lexprobe_tasks.battig.semcor import semcor_sentences
from lexprobe_tasks.protocols import battig
from pydantic import Field


class Category(Record):
    """A row of categories.tsv."""

    name: Annotated[str, Field(alias="category")]
    hypernym: str
    take: int
    in_battig_25: bool
    form: battig.Form
    context: str


def read(data: TaskData) -> Dataset:
    rows = csv.DictReader(data.lines("categories.tsv"), delimiter="\t")
    categories = [Category.model_validate(row) for row in rows]
    members = _members(data, categories)
    if data.name == "battig":
        members = _split(members, {each.name for each in categories if each.in_battig_25}, data.split)
    contexts = {category.name: category.context for category in categories}

    def context(asked: Sequence[Example]) -> list[str]:
        return [fill(contexts[example.unit or ""], example.query) for example in asked]

    def sibling(asked: Sequence[Example]) -> list[str]:
        """The member of the same category that most people named, other than the word itself."""
        others = (next(other for other in members[each.unit or ""] if other != each) for each in asked)
        return [fill("{a x}", other.query) for other in others]

    examples = [example for group in members.values() for example in group]
    hints = {"context": context, "sibling": sibling, "semcor": semcor_sentences}
    return Dataset(examples, battig.labels(examples), battig.judge, hints)


def _members(data: TaskData, categories: Sequence[Category]) -> dict[str, list[Example]]:
    rows = defaultdict(list)
    for number, name, word in csv.reader(data.lines("*/battig.csv")):
        rows[name].append((number, word))
    return {
        each.name: [
            battig.member(number, word, each.hypernym, each.name, each.form)
            for number, word in rows[each.name][: each.take]
        ]
        for each in categories
    }


def _split(members: dict[str, list[Example]], tested: set[str], split: str) -> dict[str, list[Example]]:
    """The `tested` categories are the test split. The rest, without the test split's words, are dev."""
    test = {name: group for name, group in members.items() if name in tested}
    if split == "test":
        return test
    seen = {example.query.term.lower() for group in test.values() for example in group}
    return {
        name: [example for example in group if example.query.term.lower() not in seen]
        for name, group in members.items()
        if name not in tested
    }
