"""Hypernyms from cloze prompts, as in Hanna and Mareček 2021."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp, log

from pydantic import JsonValue

from lexprobe.methods.method import Method, Wish
from lexprobe.methods.templates import english, fill, with_both_articles
from lexprobe.methods.whole_words import rank_candidates
from lexprobe.protocols import Model, Questions, Ranking, best_first, ends_in_slot
from lexprobe.records import ModelKind

_AVERAGED_ENTRIES = 200


class Prompting(Method):
    """One prompt's answers as they come, or the plain average of several prompts' probabilities."""

    kinds = ("hypernyms", "neighbours")
    needs = frozenset({"fill_mask", "score_words"})

    def __init__(self, name: str, *templates: str, hint: str | None = None) -> None:
        self.name, self.hint = name, hint
        self.track = "hinted" if hint else "unsupervised"
        self.templates = [each for template in templates for each in with_both_articles(template)]

    @property
    def settings(self) -> dict[str, JsonValue]:
        return {"prompts": list(self.templates)}

    def wants_candidates(self, model_kind: ModelKind) -> Wish:
        needs_right_context = not all(map(ends_in_slot, self.templates))
        return "always" if model_kind == "causal-lm" and needs_right_context else "never"

    def prepare(self) -> None:
        if any(" x}" in template for template in self.templates):
            english()

    def answer(self, model: Model, questions: Questions, hints: Sequence[str] = ()) -> list[Ranking]:
        hinted = list(zip(questions.queries, hints or [""] * len(questions.queries), strict=True))
        depth = questions.depth if len(self.templates) == 1 else max(questions.depth, _AVERAGED_ENTRIES)
        by_template = []
        for template in self.templates:
            prompts = [fill(template, query, hint) for query, hint in hinted]
            if questions.candidates is None:
                by_template.append(model.fill_mask(prompts, depth))
            else:
                by_template.append(rank_candidates(model, prompts, questions.candidates, depth + 1))
        rankings = by_template[0]
        if len(by_template) > 1:
            rankings = [_average(each) for each in zip(*by_template, strict=True)]
        if questions.candidates is not None:
            rankings = [without(query.term, r) for query, r in zip(questions.queries, rankings, strict=True)]
        return [ranking[: questions.depth] for ranking in rankings]


def without(term: str, ranking: Ranking) -> Ranking:
    return [entry for entry in ranking if entry[0].casefold() != term.casefold()]


def _average(rankings: Sequence[Ranking]) -> Ranking:
    totals: dict[str, float] = defaultdict(float)
    for ranking in rankings:
        for word, log_probability in ranking:
            totals[word] += exp(log_probability) / len(rankings)
    return best_first((word, log(total)) for word, total in totals.items() if total > 0)
