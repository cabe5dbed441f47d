"""The likeliest of many words, found without scoring them all.

A word's log-probability is a sum over its tokens, from left to right, so it only falls with each token.
Once k words are scored, a prefix that is less likely than all of them can be dropped, with all its words.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexprobe.models.transformer.tokens import Context, Tokens, WordTokens
from lexprobe.protocols import Floats, Ranking, best_first

_FIRST_WIDTH, _GREATEST_WIDTH = 32, 512
"""How many prefixes a search follows at once. Doubling keeps the rounds few, and so their batches large."""


class Branches(NamedTuple):
    """What can follow a prefix: first the tokens that end a word, then those that lead further."""

    tokens: NDArray[np.int64]
    words: list[list[str]]
    """Several words may have the same tokens, such as Bird and bird in an uncased model."""
    prefixes: NDArray[np.object_]


class Prefix:
    """A node of a trie: the words whose first `known` tokens are the same. One pass scores their next."""

    def __init__(self, words: list[tuple[str, WordTokens]], known: int = 0) -> None:
        self._words, self.known = words, known
        self.first_word = words[0][1]

    @cached_property
    def branches(self) -> Branches:
        ending, continuing = defaultdict(list), defaultdict(list)
        for word, tokens in self._words:
            token = tokens.answer[self.known]
            if len(tokens.answer) == self.known + 1:
                ending[token].append(word)
            else:
                continuing[token].append((word, tokens))
        prefixes = np.array([Prefix(words, self.known + 1) for words in continuing.values()], dtype=object)
        return Branches(np.array([*ending, *continuing], dtype=np.int64), list(ending.values()), prefixes)


def trie_roots(tokenizer: Tokens, words: Sequence[str], context: Context) -> list[Prefix]:
    """A root's words share their first pass. A masked LM's depends on how many tokens are masked."""
    groups = defaultdict(list)
    for word, tokens in zip(words, tokenizer.in_context(words, context), strict=True):
        if tokens.answer:
            masks = 0 if tokenizer.causal else len(tokens.answer)
            groups[tokens.left, masks, tokens.right].append((word, tokens))
    return [Prefix(group) for group in groups.values()]


class Search:
    """A best-first search for one prompt. The caller runs the model, so that prompts can share batches."""

    def __init__(self, roots: Iterable[Prefix], top_k: int) -> None:
        self.best: Ranking = []
        self._top_k, self._width = top_k, _FIRST_WIDTH
        self._prefixes = [np.array(list(roots), dtype=object)]
        self._scores = [np.zeros(len(self._prefixes[0]), dtype=np.float32)]

    def take(self) -> list[tuple[Prefix, float]]:
        """The likeliest prefixes that can still reach the top, with their scores. At the end, none."""
        prefixes, scores = np.concatenate(self._prefixes), np.concatenate(self._scores)
        hopeful = np.flatnonzero(scores >= self._score_to_reach)
        taken, waiting = np.split(hopeful[np.argsort(-scores[hopeful], kind="stable")], [self._width])
        self._prefixes, self._scores = [prefixes[waiting]], [scores[waiting]]
        self._width = min(2 * self._width, _GREATEST_WIDTH)
        return list(zip(prefixes[taken], scores[taken].tolist(), strict=True))

    def extend(self, prefix: Prefix, scores: Floats) -> None:
        """`scores` has the log-probability of the prefix followed by each of its branches' tokens."""
        _, words, prefixes = prefix.branches
        word_scores, prefix_scores = scores[: len(words)], scores[len(words) :]
        least = self._score_to_reach
        if len(words) > self._top_k:
            least = max(least, np.partition(word_scores, -self._top_k)[-self._top_k])
        reaching = np.flatnonzero(word_scores >= least).tolist()
        if found := [(word, word_scores[at].item()) for at in reaching for word in words[at]]:
            self.best = best_first(self.best + found, self._top_k)
        hopeful = prefix_scores >= self._score_to_reach
        self._prefixes.append(prefixes[hopeful])
        self._scores.append(prefix_scores[hopeful])

    @property
    def _score_to_reach(self) -> float:
        return self.best[-1][1] if len(self.best) == self._top_k else -inf
