"""Nominal compounds, found by word class and ranked by Mikolov's phrase score."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast, get_args

from lexprobe.errors import LexprobeError
from lexprobe.extraction import lexicon
from lexprobe.extraction.corpus import Corpus, tokenise
from lexprobe.inputs.numbers import read_numbers
from lexprobe.inputs.relations import write_table
from lexprobe.inputs.tables import read_table
from lexprobe.inputs.text import excerpt, fault
from lexprobe.wordnet_lists import wordnet_list

Form = Literal["adj-noun", "noun-noun", "noun-prep-noun"]
Role = Literal["head", "modifier"]

PREPOSITIONS = frozenset(["against", "at", "by", "for", "from", "in", "of", "on", "to", "with"])
_COLUMNS = ("compound", "form", "score")


@dataclass(frozen=True)
class Compound:
    words: tuple[str, ...]
    form: Form
    score: float

    def place(self, role: Role) -> int | None:
        """Where that role's noun stands: "civil *defence*", "*freedom* of speech". None if an adjective."""
        if self.form == "noun-prep-noun":
            return 0 if role == "head" else 2
        if role == "head":
            return 1
        return 0 if self.form == "noun-noun" else None


def corpus_compounds(
    corpus: Corpus, nouns: Sequence[str], adjectives: lexicon.Words | None
) -> list[Compound]:
    modifiers = wordnet_list("adjectives") if adjectives is None else lexicon.listed(adjectives)
    found = find_compounds(corpus.paragraphs(), nouns, modifiers)
    if not found:
        raise LexprobeError("no compound of the nouns occurs three times in the corpus. Add text or --nouns.")
    return found


def find_compounds(
    paragraphs: Iterable[str], nouns: Collection[str], adjectives: Collection[str], min_count: int = 3
) -> list[Compound]:
    """Best first. The score is (count - discount) x tokens / (the first word's count x the last word's)."""
    noun_set = frozenset(nouns)
    first_words = noun_set.union(adjectives)
    counts: Counter[str] = Counter()
    together: Counter[str] = Counter()
    total = 0
    for paragraph in paragraphs:
        tokens = tokenise(paragraph)
        total += len(tokens)
        counts.update(filter(first_words.__contains__, tokens))
        together.update(_candidates(tokens, noun_set, first_words))
    compounds = []
    for text, count in together.items():
        if count >= min_count:
            words = tuple(text.split())
            two_words: Form = "noun-noun" if words[0] in noun_set else "adj-noun"
            score = (count - (min_count - 1)) * total / (counts[words[0]] * counts[words[-1]])
            compounds.append(Compound(words, two_words if len(words) == 2 else "noun-prep-noun", score))
    return sorted(compounds, key=best_score_first)


def best_score_first(compound: Compound) -> tuple[float, tuple[str, ...]]:
    return -compound.score, compound.words


def _candidates(tokens: Sequence[str], nouns: frozenset[str], first_words: frozenset[str]) -> Iterator[str]:
    for at in [at for at, token in enumerate(tokens) if token in nouns and at]:
        before = tokens[at - 1]
        if before in PREPOSITIONS:
            if at > 1 and tokens[at - 2] in nouns:
                yield f"{tokens[at - 2]} {before} {tokens[at]}"
        elif before in first_words:
            yield f"{before} {tokens[at]}"


def write_compounds(path: Path, compounds: Iterable[Compound]) -> None:
    write_table(path, [_COLUMNS, *((" ".join(c.words), c.form, f"{c.score:.5g}") for c in compounds)])


def read_compounds(path: Path) -> list[Compound]:
    rows = read_table(path, _COLUMNS)
    scores = read_numbers(path, {line: score for line, (_, _, score) in rows})
    forms = get_args(Form)
    compounds = []
    for line, (text, form, _) in rows:
        words = tuple(text.split())
        if form not in forms or len(words) != form.count("-") + 1:
            raise fault(path, line, f"{excerpt(text)} needs the form that fits it, of {', '.join(forms)}.")
        compounds.append(Compound(words, cast(Form, form), scores[line]))
    return compounds
