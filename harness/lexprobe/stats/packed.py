"""Stored hits, read straight into arrays. Building lists would take most of a board's time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import eq
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

_MOST_DIGITS = 9


@dataclass(frozen=True, eq=False)
class PackedHits(Sequence[tuple[int, ...]]):
    """Behaves as a list with a tuple of ranks per item."""

    counts: NDArray[np.intp]
    """Per item, its number of hits."""
    ranks: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return list(self)[position]
        end = self._ends[position]
        return tuple(self.ranks[end - self.counts[position] : end].tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(eq, self, other))

    @classmethod
    def of(cls, hits: Sequence[tuple[int, ...]]) -> "PackedHits":
        if isinstance(hits, PackedHits):
            return hits
        return cls(np.fromiter(map(len, hits), np.intp), np.fromiter(chain.from_iterable(hits), np.intp))

    @cached_property
    def _ends(self) -> NDArray[np.intp]:
        return np.cumsum(self.counts)


def parse_hits(text: bytes) -> Sequence[tuple[int, ...]]:
    """From valid JSON. Anything but the plain [[1,12],[],[3]] that lexprobe writes is left to msgspec."""
    brackets = text.translate(None, b"0123456789,")
    items = len(brackets) // 2 - 1
    plain = brackets == b"[" + b"[]" * items + b"]" and text.count(b"],[") == items - 1
    if plain and text.startswith(b"[[") and text.endswith(b"]]"):
        codes = np.frombuffer(text, np.uint8)
        digits = codes - ord("0")
        is_digit = digits < 10
        starts = np.flatnonzero(is_digit[1:] > is_digit[:-1]) + 1
        lengths = np.flatnonzero(is_digit[1:] < is_digit[:-1]) + 1 - starts
        if lengths.max(initial=0) <= _MOST_DIGITS:
            ranks = digits[starts].astype(np.intp)
            for place in range(1, lengths.max(initial=0)):
                ranks = np.where(
                    lengths > place, 10 * ranks + digits.take(starts + place, mode="clip"), ranks
                )
            before_each_end = np.searchsorted(starts, np.flatnonzero(codes[:-1] == ord("]")))
            return PackedHits(np.diff(before_each_end, prepend=0), ranks)
    return msgspec.json.decode(text, type=list[tuple[int, ...]])
