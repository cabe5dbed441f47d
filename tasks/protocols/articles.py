"""Whether a category's member goes without "a" or "an". The word lists are model-labelled.

No data hash covers this file or lexprobe.english. If a change to either alters an example, raise the
`version` of its task.
"""

from lexprobe.english import head, takes_no_article

_MASS = frozenset({
    "ballet", "cayenne", "citrus", "cold", "currency", "drought", "gas", "hair", "heat", "hose", "humidity",
    "mist", "nonfiction", "poison", "sarin", "skin", "wind",
})  # fmt: skip
_WITH_ARTICLE = frozenset({"christmas", "milk", "nutmeg", "private first clas", "sergeant at arms"})
_COUNT = frozenset({
    "analgesic", "antibacterial", "anticoagulant", "antidepressant", "antidote", "antihistamine", "antiviral",
    "atom", "ballad", "benzodiazepine", "cataract", "cocktail", "cold", "concert", "concerto", "felony",
    "grudge", "handkerchief", "heist", "highball", "laxative", "march", "margarita", "martini", "milkshake",
    "misdemeanor", "ointment", "operetta", "palliative", "placebo", "potion", "scam", "screwdriver",
    "sedative", "sonata", "song", "symphony", "virus", "waltz",
})  # fmt: skip


def is_bare(noun: str, *, among_mass_nouns: bool = False) -> bool:
    """`among_mass_nouns` says that most members of its category are bare, as diseases and metals are."""
    if among_mass_nouns:
        return noun not in _COUNT
    return head(noun) in _MASS or (takes_no_article(noun) and noun not in _WITH_ARTICLE)
