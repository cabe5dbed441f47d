"""What a model says about words that are in no task."""

from collections.abc import Sequence

from lexprobe.errors import LexprobeError
from lexprobe.extraction.lexicon import common_nouns
from lexprobe.methods.cosine import rank_words
from lexprobe.methods.discover.method import Discover
from lexprobe.protocols import Model, Query, Questions, Ranking


def answers_on(model: Model, words: Sequence[str], top: int, language: str) -> dict[str, list[Ranking]]:
    """Per relation that the model can give, a ranking for each word."""
    if not all(word.strip() for word in words):
        raise LexprobeError("a word is empty.")
    queries = [Query(word.strip()) for word in words]
    found = {}
    if "fill_mask" in model.abilities:
        questions = Questions("hypernyms", queries, None, top, language)
        found["hypernyms"] = Discover("discover", "never").answer(model, questions)
    if "embed" in model.abilities and (language == "en" or "vocabulary" in model.abilities):
        nouns = common_nouns() if language == "en" else None
        found["neighbours"] = rank_words(model, Questions("neighbours", queries, nouns, top, language))
    if not found:
        raise LexprobeError(f"this model has no words of its own to answer with in {language}.")
    return found
