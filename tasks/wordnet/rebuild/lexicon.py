"""Which of WordNet's nouns are common, and mainly nouns."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

from nltk.corpus import wordnet
from wordfreq import word_frequency

Synset: TypeAlias = Any

FUNCTION_WORDS = frozenset({
    "anybody", "can", "despite", "don", "few", "haven", "inside", "may", "might", "mine", "minus", "more",
    "must", "nobody", "nothing", "one", "outside", "over", "plus", "somebody", "someone", "somewhere",
    "then", "there", "today", "tomorrow", "tonight", "two", "while", "who", "why", "will", "wow", "yes",
    "yesterday",
})  # fmt: skip


@cache
def synsets() -> list[Synset]:
    return sorted(wordnet.all_synsets("n"), key=lambda synset: synset.offset())


def names(synset: Synset) -> list[str]:
    return [name.replace("_", " ") for name in synset.lemma_names()]


def parents(synset: Synset) -> list[Synset]:
    return sorted(synset.hypernyms() + synset.instance_hypernyms())


@cache
def senses(word: str) -> list[Synset]:
    """The noun senses of a word in any case, commonest first, without those of its base forms."""
    return list(dict.fromkeys(lemma.synset() for lemma in wordnet.lemmas(word.replace(" ", "_"), "n")))


def by_frequency(words: Iterable[str]) -> list[str]:
    return sorted(set(words), key=lambda word: (-word_frequency(word, "en"), word))


@cache
def common_nouns() -> list[str]:
    """Lower-case words of three letters or more that are mainly nouns and no plurals, commonest first."""
    words = {name for synset in synsets() for name in names(synset) if re.fullmatch("[a-z]{3,}", name)}
    nouns = {word for word in words - FUNCTION_WORDS if word_frequency(word, "en") and _mainly_noun(word)}
    return by_frequency(word for word in nouns if word.endswith("ss") or _bases(word, "n") & nouns <= {word})


def _mainly_noun(word: str) -> bool:
    others = sum(_uses(base, part) for part in "var" for base in _bases(word, part))
    return _uses(word, "n") >= others


def _uses(word: str, part_of_speech: str) -> int:
    """Occurrences in WordNet's tagged texts, and one more for each sense, since most never occur."""
    return sum(lemma.count() + 1 for lemma in wordnet.lemmas(word, part_of_speech))


def _bases(word: str, part_of_speech: str) -> set[str]:
    # The public morphy stops at the first base form, which for a listed word is the word itself.
    return set(wordnet._morphy(word, part_of_speech))
