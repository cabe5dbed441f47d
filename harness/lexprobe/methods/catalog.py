"""The methods by name."""

from collections.abc import Mapping

from lexprobe.errors import unknown
from lexprobe.methods.cosine import Cosine
from lexprobe.methods.discover.method import Discover
from lexprobe.methods.floors import FixedAnswers, Overlap
from lexprobe.methods.likelihood import Likelihood
from lexprobe.methods.method import Method
from lexprobe.methods.prompting import Prompting
from lexprobe.methods.second_hyponym import FoundHyponym
from lexprobe.methods.substitutes import Substitutes
from lexprobe.methods.templates import check_template
from lexprobe.protocols import Model

_BASIC = "{A x} is a [MASK]."
_TWO_HYPONYMS = {
    "so-is": "{A x} is a [MASK]. So is {hint}.",
    "either-or": "My favorite [MASK] is either {a x} or {hint}.",
}
FOUND = {f"{name}-found": template for name, template in _TWO_HYPONYMS.items()}

BUILT_IN: dict[str, Method] = {
    method.name: method
    for method in (
        Prompting("basic", _BASIC),
        *(Prompting(f"{w}-of", f"{{A x}} is a {w} of [MASK].") for w in ("type", "kind", "category", "sort")),
        Prompting("such-as", "a [MASK], such as {x}."),
        Prompting("favorite", "My favorite [MASK] is {x}."),
        Prompting("ensemble", "{A x} is a(n) [MASK].", "{A x} is a type of [MASK]."),
        Prompting("written-context", f"{{hint}} {_BASIC}", hint="context"),
        Prompting("semcor-context", f"{{hint}} {_BASIC}", hint="semcor"),
        *(Prompting(name, template, hint="sibling") for name, template in _TWO_HYPONYMS.items()),
        Discover("discover", "vocabulary"),
        Discover("discover-closed", "always"),
        Cosine(),
        Substitutes(),
        Likelihood(),
        FixedAnswers("constant", "constant", "hinted"),
        FixedAnswers("most-frequent", "frequent", "supervised"),
        Overlap(),
    )
}
METHOD_NAMES = (*BUILT_IN, *FOUND)


def find_method(name: str, prompts: Mapping[str, str], vectors: tuple[Model, str] | None = None) -> Method:
    """`prompts` are a task's or a user's own, and come first. `vectors` is a model with its hash."""
    if name in prompts:
        return Prompting(name, check_template(prompts[name]))
    if name in FOUND:
        return FoundHyponym(name, FOUND[name], *vectors or ())
    if name not in BUILT_IN:
        raise unknown("method", name, {*METHOD_NAMES, *prompts})
    return BUILT_IN[name]
