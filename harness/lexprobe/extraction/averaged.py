"""A transformer's word vectors, averaged over short contexts from a corpus."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from lexprobe.extraction.corpus import tokenise
from lexprobe.models.cached import CachedModel
from lexprobe.models.loaded import LoadedModel
from lexprobe.progress import notice, progress
from lexprobe.protocols import Floats
from lexprobe.words import lower

_PARAGRAPHS_APART = 50
"""Keeps a word's contexts from all being of one article, and so of one sense."""
_WORDS_AT_ONCE = 1024


class Occurrence(NamedTuple):
    text: str
    span: tuple[int, int]


def find_contexts(
    paragraphs: Iterable[str], words: Collection[str], per_word: int = 5, window: int = 3
) -> dict[str, list[Occurrence]]:
    """Each word's first occurrences with `window` tokens on both sides. A word with none stands alone."""
    found: dict[str, list[Occurrence]] = {lower(word): [] for word in words}
    wanted = dict.fromkeys(found, 0)
    """Per word that lacks contexts, the first paragraph that may give it one."""
    for number, paragraph in enumerate(paragraphs):
        tokens = tokenise(paragraph)
        inner = tokens[window : len(tokens) - window]
        for word in wanted.keys() & inner:
            if number >= wanted[word]:
                at = window + inner.index(word)
                start = sum(len(token) + 1 for token in tokens[at - window : at])
                text = " ".join(tokens[at - window : at + window + 1])
                found[word].append(Occurrence(text, (start, start + len(word))))
                wanted[word] = number + _PARAGRAPHS_APART
                if len(found[word]) == per_word:
                    del wanted[word]
        if not wanted:
            break
    if alone := [word for word, occurrences in found.items() if not occurrences]:
        notice(f"{len(alone):,} words have no context and are read alone, such as {alone[0]!r}.")
    return {word: found[lower(word)] or [Occurrence(word, (0, len(word)))] for word in words}


def averaged(model: CachedModel, contexts: Mapping[str, Sequence[Occurrence]], layer: int) -> Floats:
    """A row per word, in the mapping's order."""
    by_word = list(contexts.values())
    blocks = [by_word[start : start + _WORDS_AT_ONCE] for start in range(0, len(by_word), _WORDS_AT_ONCE)]
    rows = []
    with progress("Words in context", len(by_word)) as advance:
        for vectors in model.call_each([partial(_means, block, layer) for block in blocks]):
            rows.append(vectors)
            advance(len(vectors))
    return np.concatenate(rows)


def _means(by_word: Sequence[Sequence[Occurrence]], layer: int, model: LoadedModel) -> Floats:
    texts, spans = zip(*chain.from_iterable(by_word), strict=True)
    [vectors] = model.embed_spans(texts, spans, [layer])
    ends = np.cumsum(list(map(len, by_word)))
    return np.stack([rows.mean(axis=0) for rows in np.split(vectors, ends[:-1])])
