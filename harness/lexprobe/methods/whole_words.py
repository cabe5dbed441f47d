"""Ranking given candidates in a prompt's slot, however many tokens they have."""

from collections.abc import Sequence

from lexprobe.protocols import Model, Ranking

_ENTRIES_FIRST_ASKED = 2000
_GROWTH = 8


def rank_candidates(
    model: Model, prompts: Sequence[str], candidates: Sequence[str], depth: int
) -> list[Ranking]:
    """Per prompt, exactly the `depth` likeliest candidates, with their log-probabilities."""
    if "score_words" in model.abilities:
        return model.rank_words(prompts, candidates, depth)
    # A model that only fills masks is asked for longer lists, until they have enough or stop growing.
    allowed, top_k = set(candidates), _ENTRIES_FIRST_ASKED
    rankings: dict[str, Ranking] = {}
    while waiting := [prompt for prompt in prompts if prompt not in rankings]:
        for prompt, entries in zip(waiting, model.fill_mask(waiting, top_k), strict=True):
            ranking = [entry for entry in entries if entry[0] in allowed][:depth]
            if len(ranking) == min(depth, len(allowed)) or len(entries) <= top_k // _GROWTH:
                rankings[prompt] = ranking
        top_k *= _GROWTH
    return [rankings[prompt] for prompt in prompts]


def word_scores(
    model: Model, prompts: Sequence[str], words: Sequence[Sequence[str]]
) -> list[dict[str, float]]:
    """Per prompt, the log-probability of each of its own words."""
    by_prompt = zip(words, model.score_words(prompts, words), strict=True)
    return [dict(zip(listed, scores.tolist(), strict=True)) for listed, scores in by_prompt]
