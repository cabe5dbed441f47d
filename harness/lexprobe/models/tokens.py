"""Between words and a tokenizer's ids."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from transformers import PreTrainedTokenizerBase

from lexprobe.errors import LexprobeError

_ANCHOR = "a"
"""A word to stand before another, which is then tokenised as it would be inside a sentence."""


class Tokens:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, max_length: int, *, causal: bool) -> None:
        self.tokenizer = tokenizer
        self._max_length = min(max_length, tokenizer.model_max_length)
        self._spellings = {spaced: _Spellings(self, spaced) for spaced in (False, True)}
        self.anchor = self._plain([_ANCHOR])[0]
        start = tokenizer.bos_token_id if tokenizer.bos_token_id is not None else tokenizer.eos_token_id
        self.start: tuple[int, ...] = (start,) if causal and start is not None else ()
        """What a causal model reads first. Its first position predicts nothing and has outlying states."""

    def encode(self, texts: Sequence[Any], **options: bool) -> dict[str, list[Any]]:
        """Texts, or pairs of segments, with the model's special tokens."""
        encoded = dict(self.tokenizer(list(texts), return_attention_mask=False, verbose=False, **options))
        for text, ids in zip(texts, encoded["input_ids"], strict=True):
            self.check_length(len(ids) + len(self.start), text)
        return encoded

    def check_length(self, length: int, text: object) -> None:
        if length > self._max_length:
            raise LexprobeError(
                f"{str(text)[:60]!r}... takes {length} tokens, "
                f"and the model reads {self._max_length}. Shorten it."
            )

    def pieces(self, words: Sequence[str], spaced: bool) -> list[tuple[int, ...]]:
        """Each word's ids after a space, or at the start of a text. Empty if it can't be spelt."""
        if not words:
            return []
        skip = len(self.anchor) if spaced else 0
        unknown = self.unknown
        encoded = self._plain([f"{_ANCHOR} {word}" for word in words] if spaced else words)
        return [() if unknown in ids[skip:] else tuple(ids[skip:]) for ids in encoded]

    def vocabulary(self) -> list[str]:
        """The whole words that have an entry."""
        spellings = self.spellings(spaced=True)
        words = (spellings[token_id] for token_id in range(len(self.tokenizer)))
        return list(dict.fromkeys(word for word in words if word.isalpha()))

    def count(self, words: Sequence[str]) -> list[int]:
        """Each word's number of tokens inside a sentence."""
        return [len(pieces) for pieces in self.pieces(words, spaced=True)]

    def spell(self, words: Sequence[str]) -> list[str]:
        """Each word of one token as that token reads. Other words stay as they are."""
        spellings = self.spellings(spaced=True)
        spelt = zip(words, self.pieces(words, spaced=True), strict=True)
        return [spellings[pieces[0]] if len(pieces) == 1 else word for word, pieces in spelt]

    def continuation(self, text: str) -> tuple[int, ...]:
        """The ids of text that follows a word."""
        return tuple(self._plain([_ANCHOR + text])[0][len(self.anchor) :])

    def spellings(self, spaced: bool) -> dict[int, str]:
        """What each id reads as in a slot after a space, or at the start of a text."""
        return self._spellings[spaced]

    @cached_property
    def unknown(self) -> int | None:
        unknown: int | None = self.tokenizer.unk_token_id
        return unknown

    @cached_property
    def marks_spaces(self) -> bool:
        """Whether a word has other tokens after a space than at the start, as in byte-level BPE."""
        return self.pieces([_ANCHOR], spaced=True) != self.pieces([_ANCHOR], spaced=False)

    def _plain(self, texts: Sequence[str]) -> list[list[int]]:
        ids: list[list[int]] = []
        # In parts, since the tokenizer's record of a text is many times the size of its ids.
        for start in range(0, len(texts), 8192):
            part = list(texts[start : start + 8192])
            ids += self.tokenizer(part, add_special_tokens=False, verbose=False)["input_ids"]
        return ids


class _Spellings(dict[int, str]):
    """Filled on demand: a run meets a small part of a vocabulary."""

    def __init__(self, tokens: Tokens, spaced: bool) -> None:
        self._tokens, self._spaced = tokens, spaced
        self._special = set(tokens.tokenizer.all_special_ids)

    def __missing__(self, token_id: int) -> str:
        self[token_id] = spelling = self._spell(token_id)
        return spelling

    def _spell(self, token_id: int) -> str:
        tokenizer = self._tokens.tokenizer
        *anchor, token = list(tokenizer.convert_ids_to_tokens([*self._tokens.anchor, token_id]))
        if token is None:  # A head can be wider than its tokenizer's vocabulary.
            return f"<{token_id}>"
        before = tokenizer.convert_tokens_to_string(anchor)
        text = tokenizer.convert_tokens_to_string([*anchor, token])[len(before) :]
        word = text.strip()
        if not any(character.isalnum() for character in word) or token_id in self._special:
            return word if word and word.isprintable() else token
        if self._spaced or not self._tokens.marks_spaces:
            return word if text[0].isspace() else f"##{word}"
        return token if text[0].isspace() else word
