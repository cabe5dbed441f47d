"""What extraction takes from WordNet: word lists. Its relations serve only `synonyms` and `Accuracy`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from lexprobe.errors import UnavailableError
from lexprobe.inputs.relations import Relation
from lexprobe.scoring.catalog import find_task

_TASK = "wordnet-neighbours"
_DETERMINERS = frozenset(
    "all another any both each either every few least less many more most much neither one other own same "
    "several some such two three four five six seven eight nine ten".split()
)


def common_nouns() -> Sequence[str]:
    """The 20,000 candidates of wordnet-neighbours."""
    return find_task(_TASK).load("dev").candidates


def adjectives() -> set[str]:
    """The words that have at least as many senses as an adjective as they have as a verb or an adverb."""
    wordnet = _wordnet("Or list the adjectives in a file, for --adjectives.")

    def senses(word: str, part_of_speech: str) -> int:
        return len(wordnet.synsets(word, part_of_speech))

    words = {word for word in wordnet.all_lemma_names("a") if len(word) > 2 and word.isalpha()} - _DETERMINERS
    return {word for word in words if senses(word, "a") >= max(senses(word, "v"), senses(word, "r"))}


def synonyms(nouns: Collection[str]) -> list[Relation]:
    """Each two `nouns` that share a synset. People made these pairs, so a model trained on them is supervised."""
    allowed = set(nouns)
    synsets = (sorted(allowed.intersection(s.lemma_names())) for s in _wordnet().all_synsets("n"))
    return [Relation(*pair) for pair in sorted({pair for words in synsets for pair in combinations(words, 2)})]


@dataclass(frozen=True)
class Stage:
    """A step of extraction, and how good its pairs are."""

    name: str
    pairs: int
    judged: int
    """The pairs of common nouns with a word whose WordNet neighbours are known."""
    accuracy: float | None


class Accuracy:
    """Judges pairs by the gold of wordnet-neighbours: of one split, or else of both."""

    def __init__(self, split: str | None = None) -> None:
        task = find_task(_TASK)
        datasets = [task.load(name) for name in ([split] if split else task.spec.splits)]
        self._nouns = set(datasets[0].candidates)
        self._gold = {e.query.term: set(e.gold) for dataset in datasets for e in dataset.examples}

    def of(self, name: str, relations: Sequence[Relation]) -> Stage:
        pairs = [(r.word1, r.word2) if r.word1 in self._gold else (r.word2, r.word1) for r in relations]
        right = [other in self._gold[word] for word, other in pairs if word in self._gold and other in self._nouns]
        return Stage(name, len(relations), len(right), sum(right) / len(right) if right else None)


def _wordnet(otherwise: str = "") -> Any:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        fix = f"Get it with `python -m nltk.downloader wordnet omw-1.4`. {otherwise}"
        raise UnavailableError(f"nltk has no copy of WordNet. {fix}".strip()) from error
    return wordnet
