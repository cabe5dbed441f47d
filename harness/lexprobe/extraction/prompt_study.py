"""How the prompt, the masked noun and the compound's form bear on the accuracy of substitutes."""

from collections.abc import Sequence
from random import Random
from typing import get_args

from lexprobe.extraction.compounds import Compound, Form
from lexprobe.extraction.contextual import Masking, choose_targets, contextual_neighbours
from lexprobe.extraction.pairs import Steps, directed
from lexprobe.protocols import Model


def study_prompts(
    model: Model, compounds: Sequence[Compound], nouns: Sequence[str], maskings: Sequence[Masking], size: int
) -> Steps:
    """Each noun's first substitute in one sample of compounds: by prompt, then by role and by form."""
    # The sample is drawn from the compounds that extraction would use.
    used = {target.words for target in choose_targets(compounds, nouns, Masking())}
    pool = [compound for compound in compounds if compound.words in used]
    sample = Random(0).sample(pool, min(size, len(pool)))

    first = maskings[0]
    cases = {f"{masking.prompt}, heads": masking for masking in maskings}
    cases[f"{first.prompt}, modifiers"] = first.model_copy(update={"roles": ("modifier",)})
    for form in get_args(Form):
        cases[f"{first.prompt}, heads of {form}"] = first.model_copy(update={"forms": (form,)})
    return {name: directed(contextual_neighbours(model, sample, nouns, cases[name], 1)) for name in cases}
