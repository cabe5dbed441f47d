"""Write the lists that lexprobe bundles, with the same bytes every time.

It needs wordfreq and nltk's WordNet 3.0:

    python scripts/wordnet_lists.py harness/lexprobe/wordnet_lists
"""

import argparse
import lzma
import re
from pathlib import Path

from lexprobe.files import write_atomically
from lexprobe.words import capitalise, is_word
from nltk.corpus import wordnet
from wordfreq import word_frequency

FUNCTION_WORDS = {"are", "being", "don", "may", "might", "nobody", "someone", "while", "who", "why"}
"""WordNet has these only as nouns, which in a text they seldom are."""
DETERMINERS = {
    *("all", "another", "any", "both", "each", "either", "every", "few", "least", "less", "many", "more"),
    *("most", "much", "neither", "other", "own", "same", "several", "some", "such"),
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
}
NAMES = 6000
FEWEST_WORDS = 9
"""Shorter examples are mostly phrases, not sentences."""


def lemmas(part_of_speech: str) -> set[str]:
    return {word for word in wordnet.all_lemma_names(part_of_speech) if len(word) > 2 and is_word(word)}


def nouns() -> set[str]:
    """The words that WordNet has as nouns alone, plurals aside."""
    words = lemmas("n")
    return words - lemmas("a") - lemmas("v") - lemmas("r") - {f"{word}s" for word in words} - FUNCTION_WORDS


def adjectives() -> set[str]:
    """The words that have at least as many senses as an adjective as they have as a verb or an adverb."""

    def senses(word: str, part_of_speech: str) -> int:
        return len(wordnet.synsets(word, part_of_speech))

    words = lemmas("a") - DETERMINERS
    return {word for word in words if senses(word, "a") >= max(senses(word, "v"), senses(word, "r"))}


def names() -> set[str]:
    """The commonest of the nouns that WordNet spells only with capitals."""
    spellings = {name.replace("_", " ") for synset in wordnet.all_synsets() for name in synset.lemma_names()}
    capitalised = (name for name in spellings if re.fullmatch("[A-Z][a-z]{2,}( [A-Z][a-z]+){0,2}", name))
    found = [
        n for n in capitalised if n.lower() not in spellings and wordnet.lemmas(n.replace(" ", "_"), "n")
    ]
    return set(sorted(found, key=lambda name: (-word_frequency(name, "en"), name))[:NAMES])


def sentences() -> set[str]:
    """The longer examples of use, written as sentences. Definitions name hypernyms, so none is taken."""
    examples = {example.strip() for synset in wordnet.all_synsets() for example in synset.examples()}
    return {
        capitalise(example, "en") + ("" if example[-1] in ".!?" else ".")
        for example in examples
        if len(example.split()) >= FEWEST_WORDS and re.fullmatch(r"[\w ,;:.!?'$%-]+", example)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for build in (adjectives, names, nouns, sentences):
        text = "".join(f"{line}\n" for line in sorted(build()))
        write_atomically(folder / f"{build.__name__}.txt.xz", lzma.compress(text.encode()))
