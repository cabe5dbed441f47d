"""The data of wordnet-categories."""

import re
from functools import cache
from itertools import islice

from lexprobe_tasks.wordnet.rebuild.lexicon import (
    Synset,
    by_frequency,
    common_nouns,
    names,
    parents,
    senses,
    synsets,
)
from nltk.corpus import wordnet

MEMBERS = 30
CATEGORIES = {
    "test": (
        ("bird", "bird.n.01", "count"),
        ("city", "city.n.01", "name"),
        ("color", "chromatic_color.n.01", "mass"),
        ("country", "country.n.02", "name"),
        ("crime", "crime.n.01", "mass"),
        ("disease", "disease.n.01", "mass"),
        ("dog", "dog.n.01", "count"),
        ("drug", "medicine.n.02", "mass"),
        ("emotion", "emotion.n.01", "mass"),
        ("fabric", "fabric.n.01", "mass"),
        ("fish", "fish.n.01", "count"),
        ("flower", "flower.n.01", "count"),
        ("fruit", "edible_fruit.n.01", "count"),
        ("insect", "insect.n.01", "count"),
        ("instrument", "musical_instrument.n.01", "count"),
        ("mammal", "mammal.n.01", "count"),
        ("metal", "metallic_element.n.01", "mass"),
        ("river", "river.n.01", "name"),
        ("science", "natural_science.n.01", "mass"),
        ("sport", "sport.n.01", "mass"),
        ("tool", "tool.n.01", "count"),
        ("tree", "tree.n.01", "count"),
        ("vegetable", "vegetable.n.01", "count"),
        ("vehicle", "wheeled_vehicle.n.01", "count"),
        ("weapon", "weapon.n.01", "count"),
    ),
    "dev": (
        ("beverage", "beverage.n.01", "mass"),
        ("building", "building.n.01", "count"),
        ("dance", "dancing.n.01", "count"),
        ("dessert", "dessert.n.01", "count"),
        ("furniture", "furniture.n.01", "count"),
        ("garment", "garment.n.01", "count"),
        ("island", "island.n.01", "name"),
        ("meat", "meat.n.01", "mass"),
        ("mineral", "mineral.n.01", "mass"),
        ("musician", "musician.n.01", "count"),
    ),
}
"""Label, the synset that members inherit, and whether they are count nouns, mass nouns or names."""

NOT_MEMBERS = frozenset({
    "Clyde", "Columbia", "Erin", "Gary", "Jordan", "Lena", "Madeira", "Sabine", "Trent", "Wisconsin",
    "Zealand", "aba", "acoustic", "ani", "antiaircraft", "arbor", "architecture", "argentine", "banger",
    "beef", "bender", "bib", "blackwater", "blade", "bloomer", "brill", "charger", "clarence", "coney",
    "disa", "dose", "drone", "duff", "fitment", "fives", "fizz", "fryer", "fuji", "gat", "goldeneye",
    "goldilocks", "greenishness", "hackney", "harassment", "hind", "huck", "hummer", "julienne", "kris",
    "kylie", "laundry", "liza", "longways", "man", "marc", "margate", "maxi", "mollie", "newmarket",
    "peacock", "perpetration", "pinkness", "pip", "pique", "platen", "pollard", "preventive", "queen",
    "rag", "refill", "rosita", "rudd", "sanguine", "sawmill", "sickbed", "snowball", "stinger", "swatch",
    "tammy", "tamp", "topology", "towel", "vanda", "vanilla", "veronica", "vintage", "warbler", "windfall",
    "yoke",
})  # fmt: skip
"""Model-labelled: words that owe their frequency to a name or to a sense outside the category."""


def build() -> dict[str, object]:
    taken = {label for categories in CATEGORIES.values() for label, _, _ in categories} | NOT_MEMBERS
    splits: dict[str, object] = {}
    for split, categories in CATEGORIES.items():
        rows = []
        for label, root, form in categories:
            fitting = (word for word in _pool(label, form) if _is_member(word, wordnet.synset(root)))
            members = list(islice((word for word in fitting if word not in taken), MEMBERS))
            taken.update(members)
            rows.append({"label": label, "form": form, "members": members})
        splits[split] = rows
    return splits


def _pool(label: str, form: str) -> list[str]:
    """Words that might be members, commonest first."""
    if form == "name":
        heads = (names(synset)[0] for synset in synsets() if synset.instance_hypernyms())
        places = (name for name in heads if re.fullmatch("[A-Z][a-z]{3,}", name))
        return by_frequency(name for name in places if wordnet.lemmas(name) == wordnet.lemmas(name, "n"))
    if label == "color":  # Colours are mainly adjectives.
        return by_frequency(name for synset in synsets() for name in names(synset)[:1] if name.isalpha())
    return common_nouns()


def _is_member(word: str, root: Synset) -> bool:
    """Whether the word's first sense lies below the root, and is chiefly known by this word."""
    counted = senses(word)[:1]
    if root.lexname() == "noun.food" and counted[0].lexname() == "noun.plant":
        # WordNet lists the carrot as a plant before the carrot as a vegetable.
        counted = senses(word)
    return any(names(sense)[0] == word and root in _above(sense) for sense in counted)


@cache
def _above(synset: Synset) -> frozenset[Synset]:
    return frozenset(parents(synset)).union(*map(_above, parents(synset)))
