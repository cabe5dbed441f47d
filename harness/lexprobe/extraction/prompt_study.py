"""How the prompt, the masked noun and the compound's form bear on the accuracy of substitutes."""

from collections.abc import Sequence
from random import Random
from typing import get_args

from lexprobe.extraction.compounds import Compound, Form, Role
from lexprobe.extraction.contextual import Prompt, Target, choose_targets, comb_sum, substitutes
from lexprobe.extraction.fusion import Masking
from lexprobe.extraction.pairs import Steps, directed
from lexprobe.protocols import Model, Ranking


def study_prompts(
    model: Model,
    compounds: Sequence[Compound],
    nouns: Sequence[str],
    prompts: Sequence[Prompt],
    sample: int,
    *,
    whole_words: bool = False,
) -> Steps:
    """Each noun's first substitute in the same `sample` of compounds: by prompt, then by role and form."""
    masking = Masking()
    compounds = sampled(compounds, nouns, sample)

    def ask(targets: Sequence[Target], prompt: Prompt) -> list[Ranking]:
        return substitutes(model, targets, nouns, prompt, masking.substitutes, whole_words=whole_words)

    def targets_of(roles: Sequence[Role], forms: Sequence[Form] = masking.forms) -> list[Target]:
        return choose_targets(compounds, nouns, masking.per_noun, roles, forms)

    heads = targets_of(["head"])
    cases = {f"{prompt}, heads": (heads, prompt) for prompt in prompts}
    cases[f"{prompts[0]}, modifiers"] = targets_of(["modifier"]), prompts[0]
    cases |= {f"{prompts[0]}, heads of {f}": (targets_of(["head"], [f]), prompts[0]) for f in get_args(Form)}
    return {
        name: directed(comb_sum(targets, ask(targets, prompt), 1))
        for name, (targets, prompt) in cases.items()
    }


def sampled(compounds: Sequence[Compound], nouns: Sequence[str], size: int) -> list[Compound]:
    """Drawn from those that extraction would use: each head's best."""
    used = {target.words for target in choose_targets(compounds, nouns, Masking().per_noun)}
    pool = [compound for compound in compounds if compound.words in used]
    return Random(0).sample(pool, min(size, len(pool)))
