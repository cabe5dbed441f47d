"""How a method errs on a hypernym task, after Hanna and Mareček (2021)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from unicodedata import normalize

import numpy as np

from lexprobe.protocols import Answer
from lexprobe.records import Analysis
from lexprobe.scoring.judging import as_rankings, word_lists
from lexprobe.scoring.task import Example
from lexprobe.words import lower

DEPTH = 15
LISTED = 5


def analyse(examples: Sequence[Example], answers: Sequence[Answer], language: str = "en") -> Analysis:
    """Count answers with case folded. Unanswered queries stay in every denominator."""
    top = as_rankings(answers).without([], DEPTH)
    lowered = np.array([lower(word, language) for word in top.words], dtype=object)
    rankings = list(word_lists(replace(top, words=lowered)))
    total = max(len(examples), 1)
    firsts = commonest(word for ranking in rankings for word in ranking[:1])
    first, first_count = firsts[0] if firsts else (None, 0)
    echoes = sum(
        ranking[:1] == [lower(example.query.term, language)]
        for example, ranking in zip(examples, rankings, strict=True)
    )
    anywhere = commonest(chain.from_iterable(map(set, rankings)))
    return Analysis(
        commonest_first=first,
        commonest_first_share=first_count / total,
        term_first_share=echoes / total,
        fit_anything={word: count / total for word, count in anywhere[:LISTED]},
    )


def commonest(words: Iterable[str]) -> list[tuple[str, int]]:
    """Words with their counts, commonest first. Ties break by spelling."""
    return sorted(Counter(words).items(), key=lambda entry: (-entry[1], entry[0]))


def label_tags(gold: Sequence[str]) -> dict[str, str]:
    """The tags that show where a prompt can't reach the gold: after "a", or in one slot."""
    vowels = {normalize("NFD", answer.lower()).startswith(tuple("aeiou")) for answer in gold}
    phrases = {" " in answer for answer in gold}
    return {
        "label initial": "mixed" if len(vowels) > 1 else "vowel" if True in vowels else "consonant",
        "label length": "mixed" if len(phrases) > 1 else "phrase" if True in phrases else "one word",
    }
