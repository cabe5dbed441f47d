"""English articles and plurals, for prompts."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import inflect

_SINGULAR_ENDINGS = ("ss", "us", "is", "ics")


@cache
def article(noun: str) -> str:
    """The indefinite article that fits its sound: an hour, a unicorn."""
    return inflector().a(noun).split(" ", 1)[0].lower()


@cache
def singular(noun: str) -> str:
    """Of one word in lower case. It is a key, and need not be a word: gas gives ga."""
    if not noun.isalpha() or len(noun) < 3 or noun.endswith(_SINGULAR_ENDINGS):
        return noun
    return inflector().singular_noun(noun) or noun


def plural(noun: str) -> str:
    is_singular = singular(noun.lower()) == noun.lower()
    return inflector().plural_noun(noun) if is_singular else noun


def head(phrase: str) -> str:
    """The word that says what a phrase is: "unit of time" is a unit."""
    return (phrase.partition(" of ")[0].split() or [phrase])[-1]


@cache
def inflector() -> "inflect.engine":
    import inflect  # It takes a second or more to import.

    return inflect.engine()
