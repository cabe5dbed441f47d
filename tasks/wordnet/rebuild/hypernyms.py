"""The data of wordnet-hypernyms."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable

from lexprobe_tasks.wordnet.rebuild.lexicon import Synset, common_nouns, names, parents, senses, synsets
from wordfreq import zipf_frequency

WORDS = 15_000
PHRASES = 5_000
LEVELS = 3
MOST_SENSES = 3
TERMS = {"word": 1_300, "phrase": 200, "entity": 500}
"""Every fourth term of each kind goes to the development split."""


def build() -> dict[str, object]:
    candidates = _candidates()
    taken: set[Synset] = set()
    splits: dict[str, list[dict[str, object]]] = {"test": [], "dev": []}
    for kind, pool in _pools().items():
        rows: list[dict[str, object]] = []
        for term in sorted(pool, key=_shuffled):
            gold = _gold(term, candidates)
            # No two terms share a sense, so that no synonym of a test term is in the development split.
            if gold and len(senses(term)) <= MOST_SENSES and taken.isdisjoint(senses(term)):
                taken.update(senses(term))
                rows.append({"term": term, "entity": kind == "entity", "gold": gold})
            if len(rows) == TERMS[kind]:
                break
        for index, row in enumerate(rows):
            splits["dev" if index % 4 == 3 else "test"].append(row)
    mixed = {
        name: sorted(rows, key=lambda row: _shuffled(f"{row['term']}.")) for name, rows in splits.items()
    }
    return {"candidates": sorted(candidates), **mixed}


def _candidates() -> set[str]:
    """Chosen without a look at the terms, so that being a candidate says nothing of being gold."""
    top = {name for synset in synsets() if synset.lexname() == "noun.Tops" for name in names(synset)}
    children = Counter(name for synset in synsets() for parent in parents(synset) for name in names(parent))
    phrases = sorted(filter(_is_phrase, children.keys() - top), key=lambda name: (-children[name], name))
    return {*[word for word in common_nouns() if word not in top][:WORDS], *phrases[:PHRASES]}


def _pools() -> dict[str, Iterable[str]]:
    lemmas = (lemma for synset in synsets() for lemma in synset.lemmas())
    attested = {lemma.name().replace("_", " ") for lemma in lemmas if lemma.count()}
    entities = {names(synset)[0] for synset in synsets() if synset.instance_hypernyms()}
    return {
        "word": [word for word in common_nouns()[:WORDS] if not any(map(_is_instance, senses(word)))],
        "phrase": filter(_is_phrase, attested),
        "entity": [
            name
            for name in entities
            if re.fullmatch("[A-Z][a-z]{2,}( [A-Z][a-z]+)*", name)
            and zipf_frequency(name, "en") >= 3
            and all(map(_is_instance, senses(name)))
        ],
    }


def _gold(term: str, candidates: set[str]) -> list[str]:
    found: set[str] = set()
    level = senses(term)
    for _ in range(LEVELS):
        level = [parent for synset in level for parent in parents(synset)]
        found.update(name for synset in level for name in names(synset))
    return sorted((found & candidates) - {term.lower()})


def _is_instance(synset: Synset) -> bool:
    return bool(synset.instance_hypernyms())


def _is_phrase(name: str) -> bool:
    return bool(re.fullmatch("[a-z]+( [a-z]+){1,2}", name))


def _shuffled(term: str) -> bytes:
    """An order that looks random and is the same in every version of Python."""
    return hashlib.sha256(term.encode()).digest()
