"""The noun hierarchy, in the form that lexprobe_tasks.wordnet.hierarchy reads."""

from lexprobe_tasks.wordnet.rebuild.lexicon import names, parents, senses, synsets
from nltk.corpus import wordnet


def build() -> dict[str, object]:
    # Lists are joined into strings, which load several times faster than 300,000 small lists.
    number = {synset: str(index) for index, synset in enumerate(synsets())}
    words = sorted({name.lower() for synset in synsets() for name in names(synset)})
    with wordnet.open("noun.exc") as file:
        irregular = [[form.replace("_", " ") for form in line.split()] for line in file]
    return {
        "names": ["|".join(names(synset)).lower() for synset in synsets()],
        "parents": [" ".join(number[parent] for parent in parents(synset)) for synset in synsets()],
        "senses": {word: " ".join(number[sense] for sense in senses(word)) for word in words},
        "irregular": {form: bases for form, *bases in irregular},
    }
