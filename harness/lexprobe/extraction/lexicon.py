"""What extraction takes from WordNet: word lists. Its relations serve only `synonyms`."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations
from pathlib import Path

from lexprobe.errors import LexprobeError, UnavailableError
from lexprobe.extraction.corpus import tokenise
from lexprobe.inputs.relations import Relation
from lexprobe.inputs.text import tidy
from lexprobe.inputs.word_lists import read_words
from lexprobe.scoring.catalog import find_task
from lexprobe.wordnet_lists import wordnet_list

Words = str | Path | Sequence[str]
"""A list of words, or a file with one to a line."""

TASK = "wordnet-neighbours"


def common_nouns() -> Sequence[str]:
    """The 20,000 candidates of wordnet-neighbours."""
    return find_task(TASK).load("dev").candidates


def noun_list(nouns: Words | None) -> Sequence[str]:
    return common_nouns() if nouns is None else listed(nouns)


def listed(words: Words) -> list[str]:
    return sorted(set(read_words(Path(words)) if isinstance(words, str | Path) else map(tidy, words)))


def corpus_nouns(paragraphs: Iterable[str], count: int) -> list[str]:
    """The commonest of the common nouns and of the words that WordNet has as nouns alone, plurals aside."""
    nouns = {*wordnet_list("nouns"), *common_nouns()}
    counts = Counter(token for paragraph in paragraphs for token in tokenise(paragraph) if token in nouns)
    if not counts:
        raise LexprobeError("the corpus has no English noun. List its nouns in a file, for --nouns.")
    return sorted(counts, key=lambda noun: (-counts[noun], noun))[:count]


def synonyms(nouns: Collection[str]) -> list[Relation]:
    """Each two `nouns` that share a synset. A model trained on these manual pairs is supervised."""
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        fix = "Get it with `python -m nltk.downloader wordnet omw-1.4`."
        raise UnavailableError(f"nltk has no copy of WordNet. {fix}") from error
    allowed = set(nouns)
    synsets = (sorted(allowed.intersection(s.lemma_names())) for n in nouns for s in wordnet.synsets(n, "n"))
    pairs = {pair for words in synsets for pair in combinations(words, 2)}
    return [Relation(*pair) for pair in sorted(pairs)]
