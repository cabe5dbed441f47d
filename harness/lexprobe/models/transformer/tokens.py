"""Between words and a tokenizer's ids."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from transformers import PreTrainedTokenizerBase, TokenizersBackend

from lexprobe.errors import LexprobeError
from lexprobe.words import is_word

Ids = tuple[int, ...]

_ANCHOR = "a"
"""A word to put first, since tokenizers treat the start of a text differently."""
SPACED = f"{_ANCHOR} "
"""Text to stand before a word, which is then tokenised as it would be inside a sentence."""
_TEXTS_AT_ONCE = 8192
"""A tokenizer's record of a text is many times the size of its ids."""


class Context(NamedTuple):
    """The text that touches a slot, up to the nearest spaces. Nothing else bears on an answer's tokens."""

    left: str
    """It begins with SPACED, unless it begins the prompt."""
    right: str

    @property
    def preceding(self) -> str:
        """What the answer follows: SPACED, a character, or nothing."""
        return SPACED if self.left[-1:].isspace() else self.left[-1:]


class WordTokens(NamedTuple):
    """The tokens of a word in its context."""

    left: Ids
    answer: Ids
    """Those that hold any part of the word, and for a causal LM the rest too. Empty if it can't be spelt."""
    right: Ids


class Tokens:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, max_length: int, *, causal: bool) -> None:
        self.tokenizer, self.causal = tokenizer, causal
        self._max_length = min(max_length, tokenizer.model_max_length)
        self._spellings: dict[str, dict[int, str]] = {}
        self.unknown: int | None = tokenizer.unk_token_id
        self._special_ids = set(tokenizer.all_special_ids)
        [self._anchor] = self._plain([_ANCHOR])
        self.start = self._start() if causal else ()
        """What a causal model reads first. Its first position predicts nothing and has outlying states."""

    def encode(self, texts: Sequence[str | tuple[str, str]], **options: bool) -> dict[str, list[Any]]:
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

    def pieces(self, words: Sequence[str], left: str = SPACED) -> list[Ids]:
        """Each word's ids after the text `left`. Empty if it can't be spelt."""
        [context] = self._plain([left.rstrip(" ")])
        encoded = self._plain([left + word for word in words])
        pieces = (ids[shared_length(context, ids) :] for ids in encoded)
        return [() if self.unknown in ids else ids for ids in pieces]

    def in_context(self, words: Sequence[str], context: Context) -> list[WordTokens]:
        """Each word's tokens as the whole sentence has them."""
        locate = self._locate_by_offsets if self.tokenizer.is_fast else self._locate_by_lengths
        first = len(self._anchor) if context.left.startswith(SPACED) else 0
        found = []
        for word, (ids, start, end) in zip(words, locate(words, context), strict=True):
            if not word.strip() or self.unknown in ids[start:end]:
                end = start
            elif self.causal and start < end:
                end = len(ids)
            found.append(WordTokens(ids[first:start], ids[start:end], ids[end:]))
        return found

    def continuation(self, text: str) -> Ids:
        """The ids of text that begins with a space."""
        return self._plain([_ANCHOR + text])[0][len(self._anchor) :]

    def vocabulary(self) -> list[str]:
        """The whole words that have an entry."""
        return list(dict.fromkeys(filter(is_word, self.entries(range(len(self.tokenizer))))))

    def spell(self, words: Sequence[str]) -> list[str]:
        """Each word as the model writes it. A spelling has the word's tokens, so no difference is lost."""
        parts = list({part for word in words for part in word.split()})
        # Decoding puts spaces round a hyphen or a Chinese character, where the word had none.
        decoded = {
            part: self._decode(pieces).replace(" ", "")
            for part, pieces in zip(parts, self.pieces(parts), strict=True)
        }
        spellings = [" ".join(decoded[part] for part in word.split()) for word in words]
        compared = zip(words, spellings, self.pieces(words), self.pieces(spellings), strict=True)
        return [spelling if ids and ids == spelt else word for word, spelling, ids, spelt in compared]

    def entries(self, ids: Sequence[int], preceding: str = SPACED) -> list[str]:
        """Each id as text in a slot after `preceding`. One that doesn't fit there is marked, as ##ing is."""
        spellings = self._spellings.setdefault(preceding, {})
        for token_id in ids:
            if token_id not in spellings:
                spellings[token_id] = self._entry(token_id, preceding)
        return [spellings[token_id] for token_id in ids]

    def _entry(self, token_id: int, preceding: str) -> str:
        token = self.tokenizer.convert_ids_to_tokens([token_id])[0]
        if token is None:  # A head can be wider than its tokenizer's vocabulary.
            return f"<{token_id}>"
        text = self._decode((*self._anchor, token_id))[len(self._decode(self._anchor)) :]
        word = text.strip()
        # The anchor lets a mark, such as a vowel sign, count as part of a word.
        is_textual = any(character.isalnum() or is_word(_ANCHOR + character) for character in word)
        if not is_textual or token_id in self._special_ids:
            return word if word and word.isprintable() else token
        begins_word = text[0].isspace()
        if begins_word == self._is_boundary(preceding, word):
            return word
        if begins_word:
            return f"▁{word}" if token == word else token
        return f"##{word}"

    def _is_boundary(self, preceding: str, word: str) -> bool:
        """Whether the word has the same tokens after `preceding` as after a space."""
        if preceding == SPACED:
            return True
        spaced = self.continuation(f" {word}")
        return self._plain([preceding + word])[0][-len(spaced) :] == spaced

    def _locate_by_offsets(self, words: Sequence[str], context: Context) -> Iterator[tuple[Ids, int, int]]:
        """Each word's ids in its context, and where among them the word starts and ends."""
        first = len(context.left.rstrip(" "))  # In byte-level BPE a space belongs to the word after it.
        for at in range(0, len(words), _TEXTS_AT_ONCE):
            some = words[at : at + _TEXTS_AT_ONCE]
            texts = [context.left + word + context.right for word in some]
            encoded = self.tokenizer(
                texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
            for word, ids, offsets in zip(some, encoded["input_ids"], encoded["offset_mapping"], strict=True):
                last = len(context.left) + len(word)
                start = sum(begin < first and end <= first for begin, end in offsets)
                yield tuple(ids), start, sum(begin < last for begin, _ in offsets)

    def _locate_by_lengths(self, words: Sequence[str], context: Context) -> Iterator[tuple[Ids, int, int]]:
        """Likewise, for a tokenizer that gives no offsets."""
        [left] = self._plain([context.left.rstrip(" ")])
        up_to_words = self._plain([context.left + word for word in words])
        wholes = self._plain([context.left + word + context.right for word in words])
        for up_to_word, ids in zip(up_to_words, wholes, strict=True):
            yield ids, shared_length(left, ids), len(up_to_word)

    def _start(self) -> Ids:
        """What the tokenizer puts before a text. GPT-2's puts nothing, and was trained with an end mark."""
        ids = self.tokenizer(_ANCHOR)["input_ids"]
        if added := ids[: ids.index(self._anchor[0])]:
            return tuple(added)
        marks = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id)
        return tuple(mark for mark in marks if mark is not None)[:1]

    def _decode(self, ids: Ids) -> str:
        return self.tokenizer.convert_tokens_to_string(list(self.tokenizer.convert_ids_to_tokens(list(ids))))

    def _plain(self, texts: Sequence[str]) -> list[Ids]:
        """Each text's ids, without special tokens."""
        blocks = (list(texts[at : at + _TEXTS_AT_ONCE]) for at in range(0, len(texts), _TEXTS_AT_ONCE))
        return [tuple(ids) for block in blocks for ids in self._plain_block(block)]

    def _plain_block(self, texts: list[str]) -> Iterable[list[int]]:
        if type(self.tokenizer)._encode_plus is not TokenizersBackend._encode_plus:
            return list(self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"])
        # Where transformers only wraps a Rust tokenizer, calling that is three times as fast.
        backend = self.tokenizer.backend_tokenizer
        backend.no_padding()
        backend.no_truncation()
        return (encoding.ids for encoding in backend.encode_batch_fast(texts, add_special_tokens=False))


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """The length of their common beginning."""
    length = len(first)
    while first[:length] != second[:length]:
        length -= 1
    return length
