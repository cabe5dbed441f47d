"""Contextual neighbours: the nouns that a masked LM puts in a noun's place in compounds (Ferret 2024)."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from lexprobe import english
from lexprobe.extraction.compounds import Compound, Form, Role, best_score_first
from lexprobe.extraction.pairs import Neighbours
from lexprobe.methods.whole_words import rank_candidates
from lexprobe.protocols import MASK, Model, Ranking, best_first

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


@dataclass(frozen=True)
class Slot:
    """One noun of a compound."""

    words: tuple[str, ...]
    place: int

    @property
    def noun(self) -> str:
        return self.words[self.place]

    def prompt(self, name: Prompt) -> str:
        term = " ".join(self.words)
        masked = " ".join(MASK if at == self.place else word for at, word in enumerate(self.words))
        # Before a mask, "an" would tell how the hidden word starts. P0 has no article to look up.
        article = english.article(self.words[0]) if "{a_" in PROMPTS[name] else ""
        a_masked = f"{article if self.place else 'a'} {masked}"
        return PROMPTS[name].format(term=term, masked=masked, a_term=f"{article} {term}", a_masked=a_masked)


def choose_slots(
    compounds: Iterable[Compound],
    nouns: Collection[str],
    per_noun: int,
    roles: Sequence[Role] = ("head",),
    forms: Collection[Form] = get_args(Form),
) -> list[Slot]:
    """Each noun's best compounds."""
    room = dict.fromkeys(nouns, per_noun)
    slots = []
    for compound in sorted((c for c in compounds if c.form in forms), key=best_score_first):
        for role in sorted(roles):
            place = compound.place(role)
            if place is not None and room.get(compound.words[place]):
                room[compound.words[place]] -= 1
                slots.append(Slot(compound.words, place))
    return slots


def substitutes(
    model: Model, slots: Sequence[Slot], nouns: Sequence[str], prompt: Prompt, k: int, *, whole_words: bool
) -> list[Ranking]:
    """Per slot, the likeliest `nouns` that aren't in its compound.

    With `whole_words`, nouns of several tokens compete too, at the cost of about 30 passes for one.
    """
    prompts = [slot.prompt(prompt) for slot in slots]
    allowed = set(nouns)
    found: list[Ranking] = []
    for start in range(0, len(slots), 4096):
        some = prompts[start : start + 4096]
        rankings = (
            rank_candidates(model, some, sorted(allowed), k + 3)
            if whole_words
            else model.fill_mask(some, max(_ENTRIES_SEARCHED, 10 * k))
        )
        found += [
            [(word, score) for word, score in ranking if word in allowed and word not in slot.words][:k]
            for slot, ranking in zip(slots[start:], rankings, strict=False)
        ]
    return found


def comb_sum(slots: Sequence[Slot], rankings: Sequence[Ranking], k: int) -> Neighbours:
    """Per noun, the sum of its compounds' lists, each scaled so that its scores run from 0 to 1."""
    sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for slot, ranking in zip(slots, rankings, strict=True):
        for word, score in ranking:
            best, worst = ranking[0][1], ranking[-1][1]
            sums[slot.noun][word] += (score - worst) / (best - worst) if best > worst else 1
    return {noun: best_first(scores.items(), k) for noun, scores in sums.items()}
