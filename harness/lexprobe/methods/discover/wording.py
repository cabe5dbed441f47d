"""Forms of a word that count as one answer."""

from lexprobe import english
from lexprobe.methods.templates import as_text, fill
from lexprobe.protocols import Query
from lexprobe.words import fold, is_capitalised


def lemma(word: str, language: str) -> str:
    """In lower case and, for English, in the singular. It is a key, and need not be a word."""
    word = fold(word, language)
    return english.singular(word) if language == "en" else word


def head(phrase: str, language: str) -> str:
    """The lemma of the word that says what a phrase is. In Italian and Spanish it comes first."""
    folded = fold(phrase, language)
    return lemma(english.head(folded) if language == "en" else folded.partition(" ")[0], language)


def is_name(term: str) -> bool:
    """By its spelling alone, since a task's own marks may follow from an item's category."""
    return is_capitalised(term)


def worded(template: str, term: str) -> str:
    if "{plural}" in template:
        return template.replace("{plural}", as_text(english.plural(term)))
    return fill(template, Query(term, bare=is_name(term)))
