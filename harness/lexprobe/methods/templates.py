"""Prompt templates, and the English that they need."""

import re
from functools import cache
from typing import TYPE_CHECKING

from lexprobe.errors import LexprobeError
from lexprobe.protocols import MASK, SEPARATOR, Query

if TYPE_CHECKING:
    import inflect

_FIELD = re.compile(r"\{([^{}]*)\}")
_TERM_FIELDS = ("x", "X", "a x", "A x")
_EITHER_ARTICLE = re.compile(rf"\b([aA])\(n\)(?= {re.escape(MASK)})")


def check_template(template: str) -> str:
    """A user's template, if it has one slot and says where the term goes."""
    fields = _FIELD.findall(template)
    if template.count(MASK) != 1 or not fields or not set(fields) <= set(_TERM_FIELDS):
        raise LexprobeError(
            f"the prompt {template!r} needs one {MASK}, and the term as {{x}} or, with its article, {{a x}}. "
            f'For example: "{{A x}} is a kind of {MASK}."'
        )
    return template


def with_both_articles(template: str) -> list[str]:
    """ "a(n) [MASK]" stands for two prompts."""
    return list(dict.fromkeys(_EITHER_ARTICLE.sub(article, template) for article in (r"\1", r"\1n")))


def fill(template: str, query: Query, hint: str = "") -> str:
    """{x} is the term and {a x} adds its article; {X} and {A x} start a sentence."""

    def value(field: re.Match[str]) -> str:
        if field[1] == "hint":
            return hint
        text = as_text(query.term if query.bare or len(field[1]) == 1 else with_article(query.term))
        return text[:1].upper() + text[1:] if field[1][0].isupper() else text

    return _FIELD.sub(value, template).strip()


def as_text(term: str) -> str:
    """A term that spells a prompt's own marks must not add a slot or a segment to it."""
    for mark in (MASK, SEPARATOR):
        term = term.replace(mark, f"[ {mark[1:-1]} ]")
    return term


@cache
def with_article(term: str) -> str:
    article = english().a(term).split(" ", 1)[0]
    return f"{article.lower()} {term}"


@cache
def english() -> "inflect.engine":
    import inflect  # It takes a second or more to import.

    return inflect.engine()
