"""Case, letters and word boundaries, in any script. Nothing else in lexprobe decides these."""

import unicodedata
from collections.abc import Sequence

import regex

_DOTTED_I_LANGUAGES = ("tr", "az")
_LOWER_I = str.maketrans("Iİ", "ıi")
_UPPER_I = str.maketrans("ıi", "Iİ")
# Unlike re, regex counts combining marks and joiners as parts of a word.
_TOKEN = regex.compile(r"\w+(?:[-'’]\w+)*|[^\w\s]")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def lower(text: str, language: str = "en") -> str:
    """The spelling in lower case, as a lower-case vocabulary has it."""
    return (text.translate(_LOWER_I) if language in _DOTTED_I_LANGUAGES else text).lower()


def upper(text: str, language: str = "en") -> str:
    return (text.translate(_UPPER_I) if language in _DOTTED_I_LANGUAGES else text).upper()


def fold(text: str, language: str = "en") -> str:
    """A key that is equal for spellings which differ only in case. It need not be a spelling itself."""
    return lower(text, language).casefold()


def capitalise(text: str, language: str = "en") -> str:
    """With a capital first letter, and the rest as it was."""
    first = text[:1].translate(_UPPER_I) if language in _DOTTED_I_LANGUAGES else text[:1]
    return first.title() + text[1:]  # Georgian has upper case, but never starts a word with it.


def title(text: str, language: str = "en") -> str:
    """With a capital for each word, and the rest in lower case."""
    return _LETTERS.sub(lambda word: capitalise(word[0], language), lower(text, language))


def is_capitalised(text: str) -> bool:
    return text[:1].istitle()


def is_word(text: str) -> bool:
    """Whether it is letters alone. Their marks count too, such as the vowel signs of Hindi and Thai."""
    if text.isalpha():
        return True
    return text[:1].isalpha() and all(unicodedata.category(character)[0] in "LM" for character in text)


def tokenise(text: str) -> list[str]:
    """Words, and the punctuation between them."""
    return _TOKEN.findall(text)


def own_spellings(terms: Sequence[str], candidates: Sequence[str], language: str) -> list[list[int]]:
    """For each term, the places of the candidates that spell it in any case."""
    keys = [fold(term, language) for term in terms]
    places: dict[str, list[int]] = {key: [] for key in keys}
    for place, candidate in enumerate(candidates):
        if (key := fold(candidate, language)) in places:
            places[key].append(place)
    return [places[key] for key in keys]
