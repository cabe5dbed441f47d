"""Ferret's extraction: static and contextual neighbours, each kept where reciprocal, then fused."""

from collections.abc import Sequence
from typing import get_args

from pydantic import Field, PositiveInt

from lexprobe.extraction.compounds import Compound, Form, Role
from lexprobe.extraction.contextual import Prompt, choose_targets, comb_sum, substitutes
from lexprobe.extraction.pairs import Steps, directed, fused, reciprocal, static_neighbours
from lexprobe.protocols import Model
from lexprobe.records import Record

STATIC_K, CONTEXTUAL_K = 3, 10
"""Few substitutes are reciprocal, so they need longer lists than static neighbours do."""


class Masking(Record):
    """Which nouns of which compounds a masked LM is asked to replace, and how."""

    prompt: Prompt = "P0"
    roles: tuple[Role, ...] = Field(("head",), min_length=1)
    forms: tuple[Form, ...] = Field(get_args(Form), min_length=1)
    per_noun: PositiveInt = 3
    """Compounds for each noun."""
    substitutes: PositiveInt = 10
    """Substitutes for each compound."""
    whole_words: bool = False


def fusion_steps(
    model: Model | None,
    spaces: Sequence[Model],
    compounds: Sequence[Compound],
    masking: Masking,
    nouns: Sequence[str],
    k: int | None,
) -> Steps:
    """Each of `spaces` gives static neighbours, and the masked LM `model` gives contextual ones."""
    sources = {
        "static" if len(spaces) == 1 else f"static {number}": static_neighbours(space, nouns, k or STATIC_K)
        for number, space in enumerate(spaces, 1)
    }
    if model:
        targets = choose_targets(compounds, nouns, masking.per_noun, masking.roles, masking.forms)
        found = substitutes(
            model, targets, nouns, masking.prompt, masking.substitutes, whole_words=masking.whole_words
        )
        sources["contextual"] = comb_sum(targets, found, k or CONTEXTUAL_K)
    extracted = {f"{name}, extracted": directed(neighbours) for name, neighbours in sources.items()}
    kept = {f"{name}, reciprocal": reciprocal(neighbours) for name, neighbours in sources.items()}
    if len(sources) == 1:
        return extracted | kept
    return extracted | kept | {"fusion": fused(*kept.values())}
