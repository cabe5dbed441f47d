"""A masked LM's head, run on states that were computed apart from it."""

from collections.abc import Sequence
from dataclasses import replace
from unittest.mock import patch

import torch
from torch import Tensor
from transformers import PreTrainedModel


class MaskedHead:
    """Each architecture builds its head differently, so the whole model is called, with its body cut out."""

    def __init__(self, model: PreTrainedModel, mask_id: int, sample: Sequence[int]) -> None:
        self._model, self.mask_id = model, mask_id
        with torch.no_grad():
            self._body_output = model.base_model(torch.tensor([sample], device=model.device))

    def log_probs(self, states: Tensor, places: Sequence[tuple[int, int]]) -> Tensor:
        """For each of `places`, which are a text and a position in it."""
        wanted = states[[text for text, _ in places], [position for _, position in places]][None]
        output = replace(self._body_output, last_hidden_state=wanted)
        ids = torch.full(wanted.shape[:2], self.mask_id, device=states.device)
        with patch.object(self._model.base_model, "forward", lambda *_args, **_options: output):
            logits: Tensor = self._model(input_ids=ids).logits[0]
        return logits.log_softmax(1)
