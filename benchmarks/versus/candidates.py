"""The log-probability of each of 25 words of several tokens in each prompt's slot."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from lexprobe.protocols import MASK
from lexprobe.scoring.catalog import find_task

from benchmarks.versus.job import Agreement, Job, Side, spread
from benchmarks.versus.models import WARM_UP, device, plain, uncached
from benchmarks.versus.products import Counted, counted

_CANDIDATES = 25
_BATCH = 64
_TOLERANCE = 1e-3


class Quiz(NamedTuple):
    prompts: list[str]
    words: list[str]


def quiz(name: str, size: int) -> Quiz:
    """Single words, which all three libraries mask alike: left to right, with the pieces to come hidden."""
    dataset = find_task("wordnet-neighbours").load("test")
    nouns = [noun for noun in spread(dataset.candidates, 1000) if noun.isalpha()]
    counts = _token_counts(name, nouns)
    words = spread([noun for noun, count in zip(nouns, counts, strict=True) if count > 1], _CANDIDATES)
    terms = [example.query.term for example in spread(dataset.examples, size)]
    return Quiz([f"A {term} is a type of {MASK}." for term in terms], words)


def _token_counts(name: str, words: list[str]) -> list[int]:
    from transformers import AutoTokenizer

    encoded = AutoTokenizer.from_pretrained(name)([f" {word}" for word in words], add_special_tokens=False)
    return [len(ids) for ids in encoded["input_ids"]]


def ours(name: str, inputs: Quiz) -> Callable[[], Counted]:
    model = uncached(name)
    model.fill_mask(WARM_UP)
    return counted(lambda: model.score_words(inputs.prompts, [inputs.words] * len(inputs.prompts)))


def lm_pub_quiz(name: str, inputs: Quiz) -> Callable[[], Any]:
    from lm_pub_quiz import Evaluator

    model, tokenizer = plain(name)
    evaluator = Evaluator.from_model(
        model,
        "MLM",
        tokenizer=tokenizer,
        device=device(),
        conditional_score=True,
        pll_metric="within_word_l2r",
    )

    def score(prompt: str, words: list[str]) -> Any:
        template = prompt.replace(MASK, "[Y]")
        return evaluator.score_answers(template=template, answers=words, reduction="sum", batch_size=_BATCH)

    score(WARM_UP[0], inputs.words[:4])
    return lambda: [score(prompt, inputs.words) for prompt in inputs.prompts]


def minicons(name: str, inputs: Quiz) -> Callable[[], Any]:
    from minicons.scorer import MaskedLMScorer

    model, tokenizer = plain(name)
    scorer = MaskedLMScorer(model, device(), tokenizer)

    def score(prompt: str, words: list[str]) -> Any:
        return scorer.cloze([(prompt.replace(MASK, word), word) for word in words], "within_word_l2r")

    score(WARM_UP[0], inputs.words[:4])
    return lambda: [score(prompt, inputs.words) for prompt in inputs.prompts]


def same_scores(first: Counted, second: Any) -> Agreement:
    gap = np.abs(np.array(first.answers) - np.array(second)).max()
    return Agreement(bool(gap <= _TOLERANCE), f"log-probabilities within {gap:.0e}")


JOB = Job(
    unit="prompts",
    usual=4,
    inputs=quiz,
    sides=(Side("lexprobe", ours), Side("lm-pub-quiz", lm_pub_quiz), Side("minicons", minicons, extra=True)),
    agreement=same_scores,
    target=5,
    operations=lambda answers: answers.operations,
)
