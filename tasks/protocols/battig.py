"""Hanna and Mareček's diagnostic: name the category of a word."""

import re
from collections.abc import Sequence
from typing import Literal

from lexprobe.protocols import Answer, Query
from lexprobe.records import Judgement
from lexprobe.scoring.analysis import label_tags
from lexprobe.scoring.judging import judgement, lower_case
from lexprobe.scoring.task import Example
from lexprobe_tasks.protocols.articles import is_bare
from lexprobe_tasks.wordnet.hierarchy import hierarchy

Form = Literal["count", "mass", "name"]


def member(item_id: str, word: str, label: str, category: str, form: Form) -> Example:
    """One member of a category, most of whose members are nouns of the given form."""
    name = form == "name"
    term = re.sub(r"\bAnd\b", "and", word.title()) if name else word
    return Example(
        id=item_id,
        query=Query(term, bare=name or is_bare(word, among_mass_nouns=form == "mass"), entity=name),
        gold=(label,),
        unit=category,
        tags={"category": label, **label_tags([label]), "term type": "entity" if name else "concept"},
    )


def labels(examples: Sequence[Example]) -> list[str]:
    return sorted({label for example in examples for label in example.gold})


def judge(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, Judgement]:
    """By the label, and by the label or any inherited hypernym; each with and without the word itself."""
    terms = [example.query.term.lower() for example in examples]
    rankings = [lower_case(answer) for answer in answers]
    without = [[word for word in ranking if word != x] for x, ranking in zip(terms, rankings, strict=True)]
    gold = [set(example.gold) for example in examples]
    inherited = [right | hierarchy().hypernyms(x) for x, right in zip(terms, gold, strict=True)]
    return {
        "gold": judgement(rankings, gold),
        "wordnet": judgement(rankings, inherited),
        "gold-without-x": judgement(without, gold),
        "wordnet-without-x": judgement(without, inherited),
    }
