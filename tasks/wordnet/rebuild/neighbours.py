"""The data of wordnet-neighbours."""

from collections.abc import Iterable

from lexprobe_tasks.wordnet.rebuild.lexicon import Synset, common_nouns, names, senses

CANDIDATES = 20_000
QUERIES = 11_305
DEVELOPMENT = 1_000


def build() -> dict[str, object]:
    candidates = common_nouns()[:CANDIDATES]
    allowed = frozenset(candidates)
    related = ((word, _relations(word, allowed)) for word in candidates)
    queries = [(word, relations) for word, relations in related if any(relations.values())][:QUERIES]
    development = {(2 * step + 1) * QUERIES // (2 * DEVELOPMENT) for step in range(DEVELOPMENT)}
    splits: dict[str, list[dict[str, str]]] = {"test": [], "dev": []}
    for rank, (word, relations) in enumerate(queries):
        frequency = ("high", "middle", "low")[3 * rank // QUERIES]
        splits["dev" if rank in development else "test"].append(
            {"term": word, "frequency": frequency, **relations}
        )
    return {"candidates": sorted(candidates), **splits}


def _relations(word: str, allowed: frozenset[str]) -> dict[str, str]:
    def words(synsets: Iterable[Synset]) -> str:
        found = {name.lower() for synset in synsets for name in names(synset)}
        return " ".join(sorted((found & allowed) - {word}))

    meanings = senses(word)
    return {
        "synonym": words(meanings),
        "hypernym": words(parent for sense in meanings for parent in sense.hypernyms()),
        "hyponym": words(child for sense in meanings for child in sense.hyponyms()),
        "co-hyponym": words(
            sister
            for sense in meanings
            for parent in sense.hypernyms()
            for sister in parent.hyponyms()
            if sister != sense
        ),
    }
