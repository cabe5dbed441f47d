"""Distillation: each word learns its partners in proportion to their scores, against every other word."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from lexprobe.injection.encoder import has_bfloat16
from lexprobe.injection.ranking_loss import SCALE, Encode
from lexprobe.inputs.relations import Relation

MOST_NEGATIVES = 32_768
"""Among more words than this, a step uses a sample of them, so that its cost has a bound."""
_WORDS_AT_ONCE = 1024


class GradedLoss(nn.Module):
    """Cross-entropy between a word's scores and the softmax of its cosines with all the table's words.

    The other words' vectors come from a bank that holds each as it was last encoded. So an epoch encodes
    a word once, however many pairs it is in, and the hardest negatives are always present.
    """

    bank: Tensor

    def __init__(self, relations: Sequence[Relation], encode: Encode) -> None:
        super().__init__()
        self._words = sorted({word for pair in relations for word in (pair.word1, pair.word2)})
        place = {word: index for index, word in enumerate(self._words)}
        cells = np.array([(place[pair.word1], place[pair.word2]) for pair in relations]).T
        scores = sparse.csr_array(([pair.score for pair in relations], cells), (len(place),) * 2, np.float32)
        self._scores = scores.maximum(scores.T)
        with torch.no_grad():
            starts = range(0, len(place), _WORDS_AT_ONCE)
            bank = torch.cat([encode(self._words[start : start + _WORDS_AT_ONCE]) for start in starts])
        self.register_buffer("bank", bank.bfloat16() if has_bfloat16(bank.device) else bank)

    def epoch(self, random: Random, batch_size: int) -> list[tuple[list[int], int]]:
        """Every word once. Each batch has a seed for its sample of negatives."""
        order = random.sample(range(len(self._words)), len(self._words))
        starts = range(0, len(order), batch_size)
        return [(order[start : start + batch_size], random.getrandbits(32)) for start in starts]

    def loss(self, batch: tuple[list[int], int], encode: Encode) -> Tensor:
        rows, seed = batch
        scores = self._scores[rows].tocoo()
        vectors = encode([self._words[row] for row in rows]).to(self.bank.dtype)
        self.bank[rows] = vectors.detach()
        columns, bank = np.arange(len(self._words)), self.bank
        if len(columns) > MOST_NEGATIVES:
            sample = np.random.default_rng(seed).choice(columns, MOST_NEGATIVES, replace=False)
            columns = np.unique(np.concatenate([sample, rows, scores.col]))
            bank = bank[columns]
        logits = (SCALE * vectors @ bank.T).float()
        logits[np.arange(len(rows)), columns.searchsorted(rows)] = -torch.inf
        shares = torch.from_numpy(scores.data / scores.sum(axis=1)[scores.row]).to(logits.device)
        partners = logits.log_softmax(1)[scores.row, columns.searchsorted(scores.col)]
        return -(shares * partners).sum() / len(rows)
