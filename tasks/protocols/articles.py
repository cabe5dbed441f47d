"""Whether a common noun goes without "a" or "an". The two word lists are model-labelled.

No data hash covers this file: a change to it needs a new `version` of each task that uses it.
"""

import re

from lexprobe_tasks.wordnet.hierarchy import hierarchy

_MASS = frozenset({
    "ammunition", "asparagus", "ballet", "blood", "broccoli", "cattle", "cauliflower", "cayenne", "celery",
    "cement", "citrus", "cold", "corn", "currency", "drought", "fennel", "fiction", "fog", "furniture",
    "garlic", "gas", "gold", "hail", "hair", "heat", "hose", "humidity", "ice", "kale", "lettuce",
    "lightning", "lingerie", "livestock", "mist", "money", "mustard", "nonfiction", "oil", "parsley",
    "poetry", "poison", "quartz", "rain", "sand", "sandpaper", "sarin", "silver", "skin", "sleet", "snow",
    "soy", "spinach", "thunder", "underwear", "water", "wind", "wood",
})  # fmt: skip
_COUNT = frozenset({
    "analgesic", "antibacterial", "anticoagulant", "antidepressant", "antidote", "antihistamine", "antiviral",
    "atom", "ballad", "benzodiazepine", "cataract", "cocktail", "cold", "concert", "concerto", "felony",
    "grudge", "handkerchief", "heist", "highball", "laxative", "march", "margarita", "martini", "milkshake",
    "misdemeanor", "ointment", "operetta", "palliative", "placebo", "potion", "scam", "screwdriver",
    "sedative", "sonata", "song", "symphony", "virus", "waltz",
})  # fmt: skip


def is_bare(noun: str, *, among_mass_nouns: bool = False) -> bool:
    """`among_mass_nouns` says what to assume of a noun that neither list holds."""
    head = re.split(r"[ -](?:of|at|in)[ -]", noun)[0].split()[-1]
    if among_mass_nouns:
        return noun not in _COUNT
    return head in _MASS or _is_plural(head)


def _is_plural(word: str) -> bool:
    if word.endswith(("ss", "us")):
        return False
    return hierarchy().base_forms(word) not in ([], [word]) or bool(re.search("[^aio]s$", word))
