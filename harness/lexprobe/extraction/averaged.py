"""A transformer's word vectors, averaged over short contexts from a corpus."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lexprobe.extraction.corpus import tokenise
from lexprobe.models.backend import Backend
from lexprobe.progress import progress
from lexprobe.protocols import Floats

_PARAGRAPHS_APART = 50
"""Keeps a word's contexts from all being of one article, and so of one sense."""
_WORDS_AT_ONCE = 1024


@dataclass(frozen=True)
class Context:
    text: str
    span: tuple[int, int]


def find_contexts(
    paragraphs: Iterable[str], words: Collection[str], per_word: int = 5, window: int = 3
) -> dict[str, list[Context]]:
    """Each word's first occurrences with `window` tokens on both sides. A word with none stands alone."""
    found: dict[str, list[Context]] = {word.lower(): [] for word in words}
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
                found[word].append(Context(text, (start, start + len(word))))
                wanted[word] = number + _PARAGRAPHS_APART
                if len(found[word]) == per_word:
                    del wanted[word]
        if not wanted:
            break
    return {word: found[word.lower()] or [Context(word, (0, len(word)))] for word in words}


def averaged(model: Backend, contexts: Mapping[str, Sequence[Context]], layer: int) -> Floats:
    """A row per word, in the mapping's order."""
    by_word = list(contexts.values())
    blocks = [by_word[start : start + _WORDS_AT_ONCE] for start in range(0, len(by_word), _WORDS_AT_ONCE)]
    flat = ([context for own in block for context in own] for block in blocks)
    calls = (
        (lambda m, some=some: m.embed_spans([c.text for c in some], [c.span for c in some], [layer]))
        for some in flat
    )
    rows = []
    with progress("Words in context", len(by_word)) as advance:
        for block, [vectors] in zip(blocks, model.run(calls), strict=True):
            ends = np.cumsum([len(own) for own in block])
            rows += [own.mean(axis=0) for own in np.split(vectors, ends[:-1])]
            advance(len(block))
    return np.stack(rows)
