"""A masked LM that reads each word as characters and predicts whole words, as CharacterBERT does."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lexprobe.errors import LexprobeError
from lexprobe.models.transformer.language_model import split_prompt
from lexprobe.protocols import MASK, SEPARATOR, Floats, Ranking
from lexprobe.words import lower, tokenise

_SPECIAL = re.compile(r"(\[MASK\]|\[SEP\])")
_WORD_BREAK = re.compile("([-'’])")
"""BERT's tokenizer, which these models are trained with, splits a word at each of these."""
_BATCH = 64


class CharacterLM:
    """Give one to `evaluate` or `extract` in place of a model's name.

    `module` is called as a transformers model is, but with `input_ids` by text, word and character. Its
    `logits` run over `words`. `spell` gives a fixed number of ids for a word, [CLS], [SEP] or [MASK].
    """

    def __init__(
        self,
        module: nn.Module,
        spell: Callable[[str], Sequence[int]],
        words: Sequence[str],
        *,
        layer: int = -1,
        lower_case: bool = True,
    ) -> None:
        self._module, self._spell, self._words = module.eval(), spell, list(words)
        self._layer, self._lower_case = layer, lower_case

    def vocabulary(self) -> list[str]:
        return self._words

    def fill_mask(self, prompts: Sequence[str], top_k: int = 5) -> list[Ranking]:
        for prompt in prompts:
            split_prompt(prompt)
        rankings: list[Ranking] = [[] for _ in prompts]
        for index, tokens, logits in self._run(prompts, lambda output: output.logits):
            if logits.shape[1] != len(self._words):
                raise LexprobeError(
                    f"the model predicts {logits.shape[1]} words, and {len(self._words)} were listed. "
                    "List its output vocabulary, in order."
                )
            scores, places = logits[tokens.index(MASK)].log_softmax(0).topk(min(top_k, len(self._words)))
            words = [self._words[at] for at in places.tolist()]
            rankings[index] = list(zip(words, scores.tolist(), strict=True))
        return rankings

    def embed(self, words: Sequence[str]) -> Floats:
        """Any spelling has a vector, in the vocabulary or not."""
        rows = self._run(words, lambda output: output.hidden_states[self._layer])
        vectors = {index: states[1:-1].sum(0) / max(1, len(states) - 2) for index, _, states in rows}
        return np.array([vectors[index].numpy() for index in range(len(words))], dtype=np.float32)

    def _run(
        self, texts: Sequence[str], read: Callable[[Any], Tensor]
    ) -> Iterator[tuple[int, list[str], Tensor]]:
        """Texts of one length go together, so nothing is padded."""
        device = next(self._module.parameters()).device
        by_length = defaultdict(list)
        for index, tokens in enumerate(map(self._tokens, texts)):
            by_length[len(tokens)].append((index, tokens))
        for group in by_length.values():
            for start in range(0, len(group), _BATCH):
                batch = group[start : start + _BATCH]
                ids = [[list(self._spell(token)) for token in tokens] for _, tokens in batch]
                segments = [_segments(tokens) for _, tokens in batch]
                with torch.no_grad():
                    output = self._module(
                        input_ids=torch.tensor(ids, device=device),
                        token_type_ids=torch.tensor(segments, device=device),
                        output_hidden_states=True,
                    )
                for (index, tokens), row in zip(batch, read(output).float().cpu(), strict=True):
                    yield index, tokens, row

    def _tokens(self, text: str) -> list[str]:
        tokens = ["[CLS]"]
        for part in _SPECIAL.split(_WORD_BREAK.sub(r" \1 ", text)):
            if part in (MASK, SEPARATOR):
                tokens.append(part)
            else:
                tokens += tokenise(lower(part) if self._lower_case else part)
        return [*tokens, SEPARATOR]


def _segments(tokens: Sequence[str]) -> list[int]:
    end_of_first = tokens.index(SEPARATOR)
    return [int(at > end_of_first) for at in range(len(tokens))]
