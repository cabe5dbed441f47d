"""Teaching an encoder each word's neighbours, against a bank with a vector for every word of the table.

The bank starts with targets that are retrofitted (Faruqui et al. 2015): moved towards their partners'. They
teach quickly, however poor the model's own vectors are. Later it holds each word as it was last encoded,
which teaches the model to part the words that it still confuses.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from lexprobe.injection.encoder import TrainableEncoder, encode_all
from lexprobe.injection.graded_loss import graded_cross_entropy, score_matrix
from lexprobe.inputs.relations import Relation
from lexprobe.methods.whitening import whitened
from lexprobe.protocols import Floats

FEWEST_WORDS = 512
"""A table with fewer is filled out with anchors, so that its words keep their places among all others."""

_ROUNDS = 10
_KEPT = 0.05
"""The weight of a word's own first vector in each round."""
_WHITENING = 0.5
_DISTANCE_WEIGHT = 20
"""It falls as a table grows. Among few words each finds its partner at once, and only distance moves it."""


class NeighbourLoss(nn.Module):
    bank: Tensor

    def __init__(
        self, relations: Sequence[Relation], anchors: Sequence[str], encoder: TrainableEncoder
    ) -> None:
        """`anchors` are words with no partner, which learn their own first vectors."""
        super().__init__()
        self._encoder = encoder
        self.words = sorted({*anchors, *(word for pair in relations for word in (pair.word1, pair.word2))})
        scores = score_matrix([pair for pair in relations if pair.word1 != pair.word2], self.words)
        self._scores = (scores + sparse.diags_array((scores.sum(axis=1) == 0).astype(np.float32))).tocsr()
        targets = retrofitted(encoder.first_vectors(self.words), self._scores)
        self._targets = torch.from_numpy(targets).to(encoder.body.device)
        self.register_buffer("bank", self._targets.clone())

    def encode_bank(self) -> None:
        self.bank.copy_(encode_all(self._encoder, self.words))

    def loss(self, rows: list[int], seed: int, *, updates_bank: bool) -> Tensor:
        vectors = self._encoder([self.words[row] for row in rows])
        if updates_bank:
            self.bank[rows] = vectors.detach()
        distance = 1 - (vectors * self._targets[rows]).sum(dim=1).mean()
        ranking = graded_cross_entropy(vectors, rows, self._scores, self.bank, seed)
        return ranking + _DISTANCE_WEIGHT * min(1, FEWEST_WORDS / len(self.words)) * distance


def retrofitted(vectors: Floats, scores: sparse.csr_array) -> Floats:
    """Each round mixes a word's vector with its partners'."""
    links = scores.sqrt()
    # Without a link to itself, the two words of a lone pair would only swap places.
    links = links + sparse.diags_array(links.max(axis=1).toarray().ravel())
    scale = sparse.diags_array(links.sum(axis=1) ** -0.5)
    links = scale @ links @ scale
    first = mixed = whitened(vectors, _WHITENING)
    for _ in range(_ROUNDS):
        mixed = _KEPT * first + (1 - _KEPT) * (links @ mixed)
    return whitened(mixed, _WHITENING)
