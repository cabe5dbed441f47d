"""Ferret's extraction: static and contextual neighbours, each kept where reciprocal, then fused."""

from collections.abc import Sequence
from typing import get_args

from pydantic import Field, PositiveInt

from lexprobe.extraction.compounds import Compound, Form, Role
from lexprobe.extraction.contextual import Prompt, choose_slots, comb_sum, substitutes
from lexprobe.extraction.pairs import Neighbours, Steps, directed, fused, reciprocal
from lexprobe.protocols import Model
from lexprobe.records import Record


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


def contextual_neighbours(
    model: Model, compounds: Sequence[Compound], nouns: Sequence[str], masking: Masking, k: int
) -> Neighbours:
    slots = choose_slots(compounds, nouns, masking.per_noun, masking.roles, masking.forms)
    found = substitutes(
        model, slots, nouns, masking.prompt, masking.substitutes, whole_words=masking.whole_words
    )
    return comb_sum(slots, found, k)


def fusion_steps(sources: dict[str, Neighbours]) -> Steps:
    kept = {f"{name}, reciprocal": reciprocal(neighbours) for name, neighbours in sources.items()}
    steps = {f"{name}, extracted": directed(neighbours) for name, neighbours in sources.items()} | kept
    return steps | ({"fusion": fused(*kept.values())} if len(kept) > 1 else {})
