"""Ranking given candidates in a prompt's slot, however many tokens they have."""

from collections.abc import Sequence

from lexprobe.errors import LexprobeError
from lexprobe.protocols import Model, Ranking, best_first, ends_in_slot

EXACT_UP_TO = 500
"""With more candidates than this, those of several tokens are shortlisted first."""
SHORTLIST = 20
_ENTRIES_SEARCHED = 2000


def rank_candidates(
    model: Model, prompts: Sequence[str], candidates: Sequence[str], depth: int
) -> list[Ranking]:
    """Per prompt, the likeliest candidates with their log-probabilities."""
    exact = len(candidates) <= EXACT_UP_TO or "fill_mask" not in model.abilities
    if exact and "score_words" in model.abilities:
        return [best_first(scores, depth) for scores in scored(model, prompts, [candidates] * len(prompts))]
    if model.kind == "causal-lm" and not all(map(ends_in_slot, prompts)):
        raise LexprobeError(
            f"a causal LM ranks more than {EXACT_UP_TO} candidates only for a prompt that ends in its "
            "[MASK], as that of type-of does."
        )
    allowed = set(candidates)
    rankings = [
        [entry for entry in ranking if entry[0] in allowed][:depth]
        for start in range(0, len(prompts), 1024)
        for ranking in model.fill_mask(prompts[start : start + 1024], _ENTRIES_SEARCHED)
    ]
    if not model.abilities >= {"shortlist_words", "score_words"}:
        return rankings
    shortlists = [
        [word for word, _ in found] for found in model.shortlist_words(prompts, candidates, SHORTLIST)
    ]
    longer = scored(model, prompts, shortlists)
    return [
        best_first(dict(short + long).items(), depth) for short, long in zip(rankings, longer, strict=True)
    ]


def scored(model: Model, prompts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Ranking]:
    """Per prompt, its own words with their log-probabilities, in the order given."""
    all_scores = model.score_words(prompts, words)
    return [
        list(zip(own, scores.tolist(), strict=True)) for own, scores in zip(words, all_scores, strict=True)
    ]
