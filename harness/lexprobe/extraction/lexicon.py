"""What extraction takes from WordNet: word lists. Its relations serve only `synonyms`."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.extraction.corpus import tokenise
from lexprobe.inputs.relations import Relation
from lexprobe.inputs.text import tidy
from lexprobe.inputs.word_lists import read_words
from lexprobe.scoring.catalog import find_task
from lexprobe.words import is_word

Words = str | Path | Sequence[str]
"""A list of words, or a file with one to a line."""

TASK = "wordnet-neighbours"
_FUNCTION_WORDS = {"are", "being", "don", "may", "might", "nobody", "someone", "while", "who", "why"}
"""WordNet has these only as nouns, which in a text they seldom are."""
_DETERMINERS = {
    *("all", "another", "any", "both", "each", "either", "every", "few", "least", "less", "many", "more"),
    *("most", "much", "neither", "other", "own", "same", "several", "some", "such"),
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
}


def common_nouns() -> Sequence[str]:
    """The 20,000 candidates of wordnet-neighbours."""
    return find_task(TASK).load("dev").candidates


def noun_list(nouns: Words | None) -> Sequence[str]:
    return common_nouns() if nouns is None else listed(nouns)


def listed(words: Words) -> list[str]:
    return sorted(set(read_words(Path(words)) if isinstance(words, str | Path) else map(tidy, words)))


def corpus_nouns(paragraphs: Iterable[str], count: int) -> list[str]:
    """The commonest of the common nouns and of the words that WordNet has as nouns alone, plurals aside."""
    wordnet = _wordnet("Or list the nouns in a file, for --nouns.")
    lemmas = {word for word in wordnet.all_lemma_names("n") if len(word) > 2 and is_word(word)}
    others = {word for part_of_speech in "avr" for word in wordnet.all_lemma_names(part_of_speech)}
    plurals = {f"{word}s" for word in lemmas}
    nouns = (lemmas - others - plurals - _FUNCTION_WORDS).union(common_nouns())
    counts = Counter(token for paragraph in paragraphs for token in tokenise(paragraph) if token in nouns)
    if not counts:
        raise LexprobeError("the corpus has no English noun. List its nouns in a file, for --nouns.")
    return sorted(counts, key=lambda noun: (-counts[noun], noun))[:count]


def adjectives() -> set[str]:
    """The words that have at least as many senses as an adjective as they have as a verb or an adverb."""
    wordnet = _wordnet("Or list the adjectives in a file, for --adjectives.")

    def senses(word: str, part_of_speech: str) -> int:
        return len(wordnet.synsets(word, part_of_speech))

    words = {word for word in wordnet.all_lemma_names("a") if len(word) > 2 and is_word(word)} - _DETERMINERS
    return {word for word in words if senses(word, "a") >= max(senses(word, "v"), senses(word, "r"))}


def synonyms(nouns: Collection[str]) -> list[Relation]:
    """Each two `nouns` that share a synset. A model trained on these manual pairs is supervised."""
    allowed, wordnet = set(nouns), _wordnet()
    synsets = (sorted(allowed.intersection(s.lemma_names())) for n in nouns for s in wordnet.synsets(n, "n"))
    pairs = {pair for words in synsets for pair in combinations(words, 2)}
    return [Relation(*pair) for pair in sorted(pairs)]


def _wordnet(otherwise: str = "") -> Any:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        fix = f"Get it with `python -m nltk.downloader wordnet omw-1.4`. {otherwise}"
        raise UnavailableError(f"nltk has no copy of WordNet. {fix}".strip()) from error
    return wordnet
