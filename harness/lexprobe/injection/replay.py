"""Keeping what a model could do: on ordinary sentences it must give what the frozen model gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, cross_entropy, kl_div

from lexprobe.injection.adapters import Adapters
from lexprobe.injection.encoder import TrainableEncoder
from lexprobe.progress import notice
from lexprobe.records import Cost

PREDICTIONS_WEIGHT = 5
VECTORS_WEIGHT = 8
LARGEST_RISE = 0.04
"""In perplexity. Above it, the updates are scaled down."""

_MASKED_SHARE = 0.15
_SENTENCES_AT_ONCE = 32
_SCALING, _MOST_SCALINGS = 0.8, 6
_FEWEST_TO_JUDGE = 100
"""On fewer sentences a rise may well be chance."""


@dataclass(frozen=True)
class MaskedTexts:
    ids: list[list[int]]
    places: list[tuple[int, int]]
    """Each mask's text and position. There are none for a model without a masked-LM head."""
    hidden: list[int]
    """The tokens that the masks replace."""

    @classmethod
    def of(cls, encoder: TrainableEncoder, sentences: Sequence[str], random: Random) -> "MaskedTexts":
        ids, positions = encoder.sentence_ids(sentences)
        if encoder.head is None:
            return cls(ids, [], [])
        places = [
            (text, position)
            for text, words in enumerate(positions)
            for position in random.sample(words, min(len(words), max(1, round(_MASKED_SHARE * len(words)))))
        ]
        hidden = [ids[text][position] for text, position in places]
        for text, position in places:
            ids[text][position] = encoder.head.mask_id
        return cls(ids, places, hidden)


def replay_loss(encoder: TrainableEncoder, adapters: Adapters, texts: MaskedTexts) -> Tensor:
    with adapters.switched_off():
        frozen_vectors, frozen_log_probs = _outputs(encoder, texts)
    vectors, log_probs = _outputs(encoder, texts)
    # RoBERTa's states are all alike but for a small part, which a plain cosine would not guard.
    centre = frozen_vectors.mean(dim=0)
    loss = VECTORS_WEIGHT * (1 - cosine_similarity(vectors - centre, frozen_vectors - centre).mean())
    if log_probs is None or frozen_log_probs is None:
        return loss
    return loss + PREDICTIONS_WEIGHT * kl_div(
        log_probs, frozen_log_probs, reduction="batchmean", log_target=True
    )


class CostMeter:
    """Made before training, and read after it."""

    def __init__(self, encoder: TrainableEncoder, sentences: Sequence[str]) -> None:
        random, starts = Random(0), range(0, len(sentences), _SENTENCES_AT_ONCE)
        self._batches = [
            MaskedTexts.of(encoder, sentences[at : at + _SENTENCES_AT_ONCE], random) for at in starts
        ]
        self._encoder, self._count = encoder, len(sentences)
        self._before = self._measure()

    def cost(self) -> Cost:
        after = self._measure()
        if self._encoder.head is None:
            agreement = float(cosine_similarity(self._before, after).mean())
            return Cost(measure="agreement", before=1, after=agreement, sentences=self._count)
        old, new = (float(losses.mean().exp()) for losses in (self._before, after))
        return Cost(measure="perplexity", before=old, after=new, sentences=self._count)

    @torch.no_grad()
    def _measure(self) -> Tensor:
        """Each masked token's loss, or without a head the vectors."""
        measured = []
        for texts in self._batches:
            vectors, log_probs = _outputs(self._encoder, texts)
            if log_probs is None:
                measured.append(vectors)
            else:
                hidden = torch.tensor(texts.hidden, dtype=torch.long, device=log_probs.device)
                measured.append(cross_entropy(log_probs, hidden, reduction="none"))
        return torch.cat(measured)


def scale_down_if_harmful(adapters: Adapters, meter: CostMeter) -> Cost:
    """Move the model towards its base until its perplexity is near the base's. Returns the final cost."""
    cost = meter.cost()
    for _ in range(_MOST_SCALINGS):
        is_judged = cost.measure == "perplexity" and cost.sentences >= _FEWEST_TO_JUDGE
        if not is_judged or cost.after <= (1 + LARGEST_RISE) * cost.before:
            break
        notice(f"Perplexity rose by {cost.after / cost.before - 1:.1%}, so the updates are scaled down.")
        adapters.scale(_SCALING)
        cost = meter.cost()
    return cost


def _outputs(encoder: TrainableEncoder, texts: MaskedTexts) -> tuple[Tensor, Tensor | None]:
    """The vectors that the model's users read, and its log-probabilities at the masks."""
    states = encoder.states(texts.ids)
    log_probs = encoder.head.log_probs(states, texts.places) if encoder.head else None
    return encoder.output_vectors(states, texts.ids), log_probs
