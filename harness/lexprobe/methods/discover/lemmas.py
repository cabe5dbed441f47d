"""Forms of a word that count as one answer."""

from lexprobe import english
from lexprobe.words import fold


def lemma(word: str, language: str) -> str:
    """In lower case and, for English, in the singular. It is a key, and need not be a word."""
    word = fold(word, language)
    return english.singular(word) if language == "en" else word


def head(phrase: str, language: str) -> str:
    """The lemma of the word that says what a phrase is. In Italian and Spanish it comes first."""
    folded = fold(phrase, language)
    return lemma(english.head(folded) if language == "en" else folded.partition(" ")[0], language)
