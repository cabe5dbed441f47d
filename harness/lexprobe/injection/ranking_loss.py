"""LexFit's objective: each word must pick its partner from among the batch's."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from lexprobe.injection.encoder import Encode
from lexprobe.inputs.relations import Relation

Pair = tuple[str, str]

SCALE = 20.0
_GROUP = 8


class RankingLoss(nn.Module):
    """The multiple-negatives ranking loss, in both directions.

    Pairs that share words go into a batch together, in groups of up to eight, so that the shared words are
    encoded once. Words of one group, and known partners, are not each other's negatives.
    """

    def __init__(self, relations: Sequence[Relation]) -> None:
        super().__init__()
        self._pairs = [(relation.word1, relation.word2) for relation in relations]
        self._pairs_of: dict[str, list[Pair]] = defaultdict(list)
        self._partners: dict[str, set[str]] = defaultdict(set)
        for pair in self._pairs:
            for word in dict.fromkeys(pair):
                self._pairs_of[word].append(pair)
                self._partners[word].update(pair)

    def epoch(self, random: Random, batch_size: int) -> list[list[tuple[int, Pair]]]:
        """Every pair once, with the number of its group."""
        largest = max(1, min(_GROUP, batch_size // _GROUP, len(self._pairs) // _GROUP))
        unused = {word: random.sample(pairs, len(pairs)) for word, pairs in self._pairs_of.items()}
        taken: set[Pair] = set()
        groups = []
        for first in random.sample(self._pairs, len(self._pairs)):
            if first in taken:
                continue
            taken.add(first)
            group, words = [first], list(first)
            for word in words:
                while unused[word] and len(group) < largest:
                    if (pair := unused[word].pop()) not in taken:
                        taken.add(pair)
                        group.append(pair)
                        words += pair
            groups.append(group)
        # The groups that were formed last are the smallest.
        random.shuffle(groups)
        order = [(number, pair) for number, group in enumerate(groups) for pair in group]
        return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]

    def loss(self, batch: Sequence[tuple[int, Pair]], encode: Encode) -> Tensor:
        words = list(dict.fromkeys(word for _, pair in batch for word in pair))
        place = {word: index for index, word in enumerate(words)}
        groups, firsts, seconds = torch.tensor([(group, place[a], place[b]) for group, (a, b) in batch]).T
        links = [(place[a], place[b]) for a in words for b in self._partners[a] & place.keys()]
        related = torch.zeros(len(words), len(words), dtype=torch.bool)
        related[tuple(torch.tensor(links).T)] = True
        excluded = (related[firsts][:, seconds] | (groups[:, None] == groups)).fill_diagonal_(False)

        vectors = encode(words)
        logits = SCALE * vectors[firsts] @ vectors[seconds].T
        logits = logits.masked_fill(excluded.to(vectors.device), -torch.inf)
        answers = torch.arange(len(batch), device=vectors.device)
        return (cross_entropy(logits, answers) + cross_entropy(logits.T, answers)) / 2
