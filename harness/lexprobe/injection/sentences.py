"""Ordinary sentences: those that training replays, and others on which its cost is measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from lexprobe.wordnet_lists import wordnet_list

_MOST_HELD_OUT = 500
_FEWEST_REPLAYED = 4000


@dataclass(frozen=True)
class Sentences:
    replayed: Sequence[str]
    held_out: Sequence[str]

    @classmethod
    def of(cls, corpus: Sequence[str]) -> "Sentences":
        """WordNet's examples stand in for a corpus, and fill out a small one."""
        examples = wordnet_list("sentences")
        Random(0).shuffle(examples)
        given = list(corpus) or examples
        count = min(_MOST_HELD_OUT, max(1, len(given) // 5))
        missing = max(0, _FEWEST_REPLAYED - len(given))
        return cls(replayed=given[count:] + examples[:missing], held_out=given[:count])
