"""Forms of a word that count as one answer."""

from functools import cache

from lexprobe.methods.templates import as_text, english, fill
from lexprobe.protocols import Query

_NOT_PLURAL = ("ss", "us", "is", "ics")


@cache
def lemma(word: str, language: str) -> str:
    """In lower case and, for English, in the singular. It is a key, and need not be a word: gas gives ga."""
    word = word.casefold()
    if language != "en" or not word.isalpha() or len(word) < 3 or word.endswith(_NOT_PLURAL):
        return word
    return english().singular_noun(word) or word


def head(phrase: str, language: str) -> str:
    """The lemma of the word that says what a phrase is: "unit of time" is a unit."""
    words = phrase.casefold().partition(" of ")[0].split() or [phrase]
    return lemma(words[-1] if language == "en" else words[0], language)


def is_name(term: str) -> bool:
    """By its spelling alone, since a task's own marks may follow from an item's category."""
    return term[:1].isupper()


def worded(template: str, term: str) -> str:
    if "{plural}" in template:
        singular = lemma(term, "en") == term.casefold()
        return template.replace("{plural}", as_text(english().plural_noun(term) if singular else term))
    return fill(template, Query(term, bare=is_name(term)))
