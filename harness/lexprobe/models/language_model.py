"""What masked and causal language models share: the words that can stand in a prompt's slot."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lexprobe.errors import LexprobeError
from lexprobe.models.batches import Input
from lexprobe.models.tokens import Tokens
from lexprobe.models.transformer import Transformer
from lexprobe.protocols import MASK, Floats, Ranking

Ids = tuple[int, ...]

_LONGEST_GUESS = 3
"""A shortlist estimates longer words from the pass for this many tokens."""
_SCORES_AT_ONCE = 2**23


@dataclass(frozen=True)
class Slot:
    """A tokenised prompt, round the place of its answer."""

    before: Ids
    after: Ids
    spaced: bool
    segments: Ids | None = None
    """With one entry for the slot."""


class Step(NamedTuple):
    """One term of a word's log-probability: that of `token` at `position` of a sequence."""

    ids: Ids
    segments: Ids | None
    position: int
    token: int


class LanguageModel(Transformer, ABC):
    abilities = Transformer.abilities | {"fill_mask", "score_words", "shortlist_words"}

    @abstractmethod
    def _slots(self, prompts: Sequence[str]) -> list[Slot]: ...

    @abstractmethod
    def _blank(self, slot: Slot, length: int) -> Input:
        """The input that predicts a word of `length` tokens, with none of them known."""

    @abstractmethod
    def _steps(self, slot: Slot, pieces: Ids) -> Iterator[Step]: ...

    def fill_mask(self, prompts: Sequence[str], top_k: int = 5) -> list[Ranking]:
        slots = self._slots(prompts)
        rankings: list[Ranking] = [[] for _ in slots]
        for batch, log_probs in self.network.log_probs([self._blank(slot, 1) for slot in slots]):
            top = log_probs.topk(min(top_k, log_probs.shape[1]))
            for member, ids, scores in zip(
                batch.members, top.indices.tolist(), top.values.tolist(), strict=True
            ):
                spellings = self.tokens.spellings(slots[member].spaced)
                rankings[member] = [
                    (spellings[token], score) for token, score in zip(ids, scores, strict=True)
                ]
        return rankings

    def score_words(self, prompts: Sequence[str], words: Sequence[Sequence[str]]) -> list[Floats]:
        slots = self._slots(prompts)
        spelt: dict[bool, dict[str, Ids]] = {}
        for spaced in {slot.spaced for slot in slots}:
            distinct = list({word for own in words for word in own})
            spelt[spaced] = dict(zip(distinct, self.tokens.pieces(distinct, spaced), strict=True))
        fills = [
            (slot, spelt[slot.spaced][word]) for slot, own in zip(slots, words, strict=True) for word in own
        ]
        # Words that need the same sequence share its pass.
        passes: dict[tuple[Ids, Ids | None], dict[int, list[tuple[int, int]]]] = defaultdict(dict)
        for index, (slot, pieces) in enumerate(fills):
            for step in self._steps(slot, pieces) if pieces else ():
                passes[step.ids, step.segments].setdefault(step.position, []).append((step.token, index))
        for ids, _ in passes:
            self.tokens.check_length(len(ids), "a prompt with its candidate")
        inputs = [Input(ids, list(reads), segments) for (ids, segments), reads in passes.items()]
        all_reads = list(passes.values())
        totals = np.array([0 if pieces else -np.inf for _, pieces in fills], dtype=np.float64)
        for batch, log_probs in self.network.log_probs(inputs):
            by_row = [targets for member in batch.members for targets in all_reads[member].values()]
            rows, tokens, owners = np.array(
                [(row, *t) for row, targets in enumerate(by_row) for t in targets]
            ).T
            np.add.at(totals, owners, log_probs[rows, tokens].cpu().numpy())
        return np.split(totals.astype(np.float32), np.cumsum([len(own) for own in words]))[:-1]

    def shortlist_words(self, prompts: Sequence[str], words: Sequence[str], top_k: int) -> list[Ranking]:
        """A word's estimate takes its tokens as independent, so one pass serves all words of a length."""
        slots = self._slots(prompts)
        rankings: list[Ranking] = [[] for _ in slots]
        for spaced in {slot.spaced for slot in slots}:
            chosen = [index for index, slot in enumerate(slots) if slot.spaced == spaced]
            for length, group in _by_length(self.tokens, tuple(words), spaced).items():
                inputs = [self._blank(slots[index], length) for index in chosen]
                for batch, log_probs in self.network.log_probs(inputs):
                    by_prompt = log_probs.view(len(batch.members), -1, log_probs.shape[1])
                    for member, best in zip(batch.members, group.best(by_prompt, top_k), strict=True):
                        rankings[chosen[member]] += best
        return [sorted(ranking, key=lambda entry: (-entry[1], entry[0]))[:top_k] for ranking in rankings]


def split_prompt(prompt: str) -> tuple[str, str, bool]:
    """The text before the slot, the text after it, and whether a space leads into it."""
    if prompt.count(MASK) != 1:
        raise LexprobeError(f"the prompt {prompt!r} has {prompt.count(MASK)} {MASK}s, and needs exactly one.")
    before, _, after = prompt.partition(MASK)
    # In byte-level BPE the space belongs to the word that follows it.
    return before.rstrip(), after, bool(before.strip()) and before[-1].isspace()


class _Group:
    """Words of about one length, as bags of tokens."""

    def __init__(self, spelt: Sequence[tuple[str, Ids]]) -> None:
        self._words = [word for word, _ in spelt]
        self._tokens = torch.tensor([token for _, pieces in spelt for token in pieces])
        self._places = torch.tensor([place for _, pieces in spelt for place in range(len(pieces))])
        self._starts = torch.nonzero(self._places == 0).ravel()

    def best(self, log_probs: Tensor, top_k: int) -> Iterator[Ranking]:
        """`log_probs` is by prompt, position and token. Tokens past the last position are read from it."""
        _, positions, size = log_probs.shape
        cells = (self._places.clamp(max=positions - 1) * size + self._tokens).to(log_probs.device)
        starts = self._starts.to(log_probs.device)
        for some in log_probs.split(max(1, _SCORES_AT_ONCE // len(self._words))):
            scores = torch.nn.functional.embedding_bag(
                cells, some.flatten(1).T.contiguous(), starts, mode="sum"
            )
            top = scores.T.contiguous().topk(min(top_k, len(self._words)))
            for indices, values in zip(top.indices.tolist(), top.values.tolist(), strict=True):
                yield [(self._words[index], value) for index, value in zip(indices, values, strict=True)]


@lru_cache(maxsize=2)
def _by_length(tokens: Tokens, words: tuple[str, ...], spaced: bool) -> dict[int, _Group]:
    groups = defaultdict(list)
    spellings = tokens.spellings(spaced)
    for word, pieces in zip(words, tokens.pieces(words, spaced), strict=True):
        if len(pieces) > 1 or (pieces and spellings[pieces[0]] != word):
            groups[min(len(pieces), _LONGEST_GUESS)].append((word, pieces))
    return {length: _Group(spelt) for length, spelt in groups.items()}
