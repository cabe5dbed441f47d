"""What discover asks a model, by language."""

import re
from dataclasses import astuple, dataclass

from lexprobe.errors import LexprobeError
from lexprobe.protocols import MASK

View = tuple[str, ...]
"""Templates that differ only in an article or a gender, and whose probabilities are averaged."""


@dataclass(frozen=True)
class Prompts:
    concept: tuple[View, ...]
    """For a term's hypernyms. The first also scores the candidates that have several tokens."""
    name: tuple[View, ...]
    """Likewise, for a term that starts with a capital."""
    above: tuple[View, ...]
    """For the hypernyms of an answer."""
    siblings: View
    members: View
    """For the things that an answer is the hypernym of. {plural} is the answer in the plural."""


_IS_A = ("{A x} is a [MASK].", "{A x} is an [MASK].")
_ANY_OTHER = ("{a x} or any other [MASK].",)
_WHAT_KIND = ("What kind of [MASK] is {a x}?",)
_INCLUDING = ("various [MASK], including {x}.",)
_ENGLISH = Prompts(
    concept=(
        _ANY_OTHER,
        _IS_A,
        _INCLUDING,
        ("some types of [MASK], such as {x}.",),
        ("the {x} and other types of [MASK].",),
        ("{a x} or any other kind of [MASK].",),
    ),
    name=(
        _ANY_OTHER,
        _IS_A,
        _WHAT_KIND,
        ("[MASK] such as {x}.",),
        ("My favorite [MASK] is {x}.",),
        ("{X} is the most famous [MASK].",),
    ),
    above=(_ANY_OTHER, _WHAT_KIND, _IS_A[:1]),
    siblings=("{x} and [MASK].", "such as {x}, [MASK], etc."),
    members=("{plural} such as [MASK], etc.", "the [MASK] is a type of {x}."),
)


def _translated(hypernyms: tuple[View, ...], siblings: View, members: View) -> Prompts:
    return Prompts(hypernyms, hypernyms, hypernyms[:1], siblings, members)


PROMPTS = {
    "en": _ENGLISH,
    "it": _translated(
        (
            ("{X} è un [MASK].", "{X} è una [MASK]."),
            ("{X} è un tipo di [MASK].",),
            ("{x} o qualsiasi altro [MASK].", "{x} o qualsiasi altra [MASK]."),
            ("un [MASK] come {x}.", "una [MASK] come {x}."),
        ),
        ("{x} e [MASK].",),
        ("ogni tipo di {x}, come [MASK], ecc.",),
    ),
    "es": _translated(
        (
            ("{X} es un [MASK].", "{X} es una [MASK]."),
            ("{X} es un tipo de [MASK].",),
            ("{x} o cualquier otro [MASK].", "{x} o cualquier otra [MASK]."),
            ("un [MASK] como {x}.", "una [MASK] como {x}."),
        ),
        ("{x} y [MASK].",),
        ("todo tipo de {x}, como [MASK], etc.",),
    ),
}


def prompts_for(language: str, *, causal: bool) -> Prompts:
    """A model that reads left to right gets the prompts whose term comes first, cut off at the slot."""
    if language not in PROMPTS:
        raise LexprobeError(
            f"discover has prompts for {', '.join(PROMPTS)}, and the task is in {language}. "
            "Give your own with --prompt."
        )
    if not causal:
        return PROMPTS[language]
    *hypernyms, siblings, members = astuple(PROMPTS[language])
    concept, name, above = (tuple(filter(None, map(_cut, views))) for views in hypernyms)
    return Prompts(concept, name, above, _cut(siblings), _cut(members))


def _cut(view: View) -> View:
    return tuple(start[0] for template in view if (start := re.match(rf".*\}}.*{re.escape(MASK)}", template)))
