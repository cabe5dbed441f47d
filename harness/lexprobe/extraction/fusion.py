"""Ferret's extraction: static and contextual neighbours, each kept where reciprocal, then fused."""

from collections.abc import Sequence

from lexprobe.extraction.compounds import Compound
from lexprobe.extraction.contextual import Masking, contextual_neighbours
from lexprobe.extraction.pairs import Steps, directed, fused, reciprocal, static_neighbours
from lexprobe.protocols import Model

STATIC_K, CONTEXTUAL_K = 3, 10
"""Few substitutes are reciprocal, so they need longer lists than static neighbours do."""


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
        sources["contextual"] = contextual_neighbours(model, compounds, nouns, masking, k or CONTEXTUAL_K)
    extracted = {f"{name}, extracted": directed(neighbours) for name, neighbours in sources.items()}
    kept = {f"{name}, reciprocal": reciprocal(neighbours) for name, neighbours in sources.items()}
    if len(sources) == 1:
        return extracted | kept
    return extracted | kept | {"fusion": fused(*kept.values())}
