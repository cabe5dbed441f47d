"""`ask`: what a model says about words that are in no task."""

from collections.abc import Sequence
from math import exp
from typing import Unpack

from lexprobe.api.evaluate import as_list, load_model
from lexprobe.errors import LexprobeError
from lexprobe.extraction.lexicon import common_nouns
from lexprobe.inputs.text import tidy
from lexprobe.methods.cosine import nearest_words
from lexprobe.methods.discover.method import Discover
from lexprobe.options import OptionKeywords
from lexprobe.protocols import Query, Questions, Ranking
from lexprobe.records import Pooling
from lexprobe.scoring.task import language_code


def ask(
    model: object,
    words: str | Sequence[str],
    *,
    top: int = 10,
    language: str = "en",
    layer: int | None = None,
    pooling: Pooling | None = None,
    prefix: str | None = None,
    **options: Unpack[OptionKeywords],
) -> dict[str, dict[str, Ranking]]:
    """For each word, those of "hypernyms" and "neighbours" that the model can give.

    A hypernym comes with its share of `discover`'s score, and a neighbour with its cosine.
    """
    words, language = as_list(words), language_code(language)
    queries = [Query(tidy(word)) for word in words]
    if not queries or not all(query.term for query in queries):
        raise LexprobeError("a word is empty.")
    if top < 1:
        raise LexprobeError(f"top must be at least 1, not {top}.")
    loaded = load_model(model, layer=layer, pooling=pooling, prefix=prefix, **options)
    found: dict[str, Sequence[Ranking]] = {}
    if "fill_mask" in loaded.abilities:
        questions = Questions("hypernyms", queries, None, top, language)
        rankings = Discover("discover", closed=False).answer(loaded, questions)
        found["hypernyms"] = [[(word, exp(score)) for word, score in ranking] for ranking in rankings]
    if "embed" in loaded.abilities and (language == "en" or "vocabulary" in loaded.abilities):
        nouns = common_nouns() if language == "en" else None
        found["neighbours"] = nearest_words(loaded, Questions("neighbours", queries, nouns, top, language))
    if not found:
        raise LexprobeError(f"this model has no words of its own to answer with in {language}.")
    return {
        word: {relation: rankings[place] for relation, rankings in found.items()}
        for place, word in enumerate(words)
    }
