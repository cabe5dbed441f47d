"""Contextual neighbours: the nouns that a masked LM puts in a noun's place in compounds (Ferret 2024)."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import Field, PositiveInt

from lexprobe.english import article
from lexprobe.extraction.compounds import Compound, Form, Role, best_score_first
from lexprobe.extraction.pairs import Neighbours
from lexprobe.methods.whole_words import rank_candidates
from lexprobe.protocols import MASK, Model, Ranking, best_first
from lexprobe.records import Record

Prompt = Literal["P0", "P1", "P2", "P3", "P4", "P5", "P6", "P7", "P8"]
PROMPTS: dict[Prompt, str] = {
    "P0": "{term} . [SEP] {masked} .",
    "P1": "this is {a_term} . [SEP] this is {a_masked} .",
    "P2": "{term} . [SEP] this is {a_masked} .",
    "P3": "{a_term} . [SEP] {a_masked} .",
    "P4": "{term} . [SEP] {a_masked} is a kind of {term} .",
    "P5": "{term} . [SEP] {a_masked} is {a_term} .",
    "P6": "{term} . [SEP] {a_term} is {a_masked} .",
    "P7": "{term} . [SEP] {a_masked} and {a_term} .",
    "P8": "{term} . [SEP] {a_masked} or {a_term} .",
}
_ENTRIES_SEARCHED = 100
_PROMPTS_AT_ONCE = 4096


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
    """Let nouns of several tokens compete too, at the cost of many passes in place of one."""


@dataclass(frozen=True)
class Target:
    """One noun of a compound, for the model to replace."""

    words: tuple[str, ...]
    place: int

    @property
    def noun(self) -> str:
        return self.words[self.place]

    def prompt(self, name: Prompt) -> str:
        term = " ".join(self.words)
        masked = " ".join(MASK if at == self.place else word for at, word in enumerate(self.words))
        a_term = f"{article(self.words[0])} {term}"
        # Before a mask, "an" would tell how the hidden word starts.
        a_masked = f"{article(self.words[0]) if self.place else 'a'} {masked}"
        return PROMPTS[name].format(term=term, masked=masked, a_term=a_term, a_masked=a_masked)


def contextual_neighbours(
    model: Model, compounds: Iterable[Compound], nouns: Sequence[str], masking: Masking, k: int
) -> Neighbours:
    targets = choose_targets(compounds, nouns, masking)
    return comb_sum(targets, substitutes(model, targets, nouns, masking), k)


def choose_targets(compounds: Iterable[Compound], nouns: Collection[str], masking: Masking) -> list[Target]:
    """Each noun's best compounds."""
    room = dict.fromkeys(nouns, masking.per_noun)
    targets = []
    for compound in sorted((c for c in compounds if c.form in masking.forms), key=best_score_first):
        for role in sorted(masking.roles):
            place = compound.place(role)
            if place is not None and room.get(compound.words[place]):
                room[compound.words[place]] -= 1
                targets.append(Target(compound.words, place))
    return targets


def substitutes(
    model: Model, targets: Sequence[Target], nouns: Sequence[str], masking: Masking
) -> list[Ranking]:
    """Per target, the likeliest `nouns` that aren't in its compound."""
    prompts = [target.prompt(masking.prompt) for target in targets]
    allowed, k = set(nouns), masking.substitutes
    found: list[Ranking] = []
    for start in range(0, len(targets), _PROMPTS_AT_ONCE):
        some = prompts[start : start + _PROMPTS_AT_ONCE]
        if masking.whole_words:  # Up to three of the best are the compound's own words.
            rankings = rank_candidates(model, some, sorted(allowed), k + 3)
        else:
            rankings = model.fill_mask(some, max(_ENTRIES_SEARCHED, 10 * k))
        found += [
            [(word, score) for word, score in ranking if word in allowed and word not in target.words][:k]
            for target, ranking in zip(targets[start:], rankings, strict=False)
        ]
    return found


def comb_sum(targets: Sequence[Target], rankings: Sequence[Ranking], k: int) -> Neighbours:
    """Per noun, the sum of its compounds' lists, each scaled so that its scores run from 0 to 1."""
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for target, ranking in zip(targets, rankings, strict=True):
        for word, score in ranking:
            best, worst = ranking[0][1], ranking[-1][1]
            sums[target.noun][word] += (score - worst) / (best - worst) if best > worst else 1
    return {noun: best_first(scores.items(), k) for noun, scores in sums.items()}
