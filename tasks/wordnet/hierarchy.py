"""WordNet's noun hierarchy, from the bundled copy. Every word is in lower case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from lexprobe_tasks.wordnet.bundle import FOLDER, read_bundled

_ENDINGS = {
    "s": "",
    "ses": "s",
    "ves": "f",
    "xes": "x",
    "zes": "z",
    "ches": "ch",
    "shes": "sh",
    "men": "man",
    "ies": "y",
}
"""WordNet's rules for regular plurals."""


@dataclass(frozen=True)
class Hierarchy:
    names: Sequence[str]
    parents: Sequence[str]
    senses: Mapping[str, str]
    irregular: Mapping[str, Sequence[str]]

    def base_forms(self, word: str) -> list[str]:
        """The listed nouns that the word is, or is a plural of."""
        regular = [word.removesuffix(end) + base for end, base in _ENDINGS.items() if word.endswith(end)]
        forms = dict.fromkeys([word, *self.irregular.get(word, regular)])
        return [form for form in forms if form in self.senses]

    def senses_of(self, base_form: str) -> list[int]:
        """Synset numbers, commonest sense first."""
        return [int(number) for number in self.senses[base_form].split()]

    def inherited(self, synset: int) -> set[str]:
        """The names of every synset above this one, through instances too."""
        found: set[str] = set()
        for parent in map(int, self.parents[synset].split()):
            found.update(self.names[parent].split("|"), self.inherited(parent))
        return found

    def hypernyms(self, word: str) -> set[str]:
        """Inherited hypernyms over all senses of all base forms."""
        senses = (sense for form in self.base_forms(word) for sense in self.senses_of(form))
        return {name for sense in senses for name in self.inherited(sense)}


@cache
def hierarchy() -> Hierarchy:
    return Hierarchy(**read_bundled(FOLDER / "hierarchy.json.xz"))
