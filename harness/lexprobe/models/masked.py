"""A masked language model."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from lexprobe.errors import LexprobeError
from lexprobe.models.batches import Input
from lexprobe.models.language_model import Ids, LanguageModel, Slot, Step, split_prompt
from lexprobe.protocols import SEPARATOR


class MaskedLM(LanguageModel):
    """Scores a word's tokens left to right, with those still to come masked (Kauf and Ivanova 2023)."""

    kind = "masked-lm"

    def _slots(self, prompts: Sequence[str]) -> list[Slot]:
        if not prompts:
            return []
        mask, mask_id = self.tokens.tokenizer.mask_token, self.tokens.tokenizer.mask_token_id
        parts = [split_prompt(prompt) for prompt in prompts]
        encoded = self.tokens.encode([_segments(before + mask + after) for before, after, _ in parts])
        all_segments = encoded.get("token_type_ids") or [[]] * len(prompts)
        slots = []
        for prompt, (before, _, spaced), ids, segments in zip(
            prompts, parts, encoded["input_ids"], all_segments, strict=True
        ):
            if ids.count(mask_id) != 1:
                raise LexprobeError(f"the prompt {prompt!r} holds the model's own {mask} beside its slot.")
            at = ids.index(mask_id)
            spaced = spaced and not before.endswith(SEPARATOR)
            slots.append(
                Slot(
                    tuple(ids[:at]), tuple(ids[at + 1 :]), spaced, tuple(segments) if any(segments) else None
                )
            )
        return slots

    def _blank(self, slot: Slot, length: int, known: Ids = ()) -> Input:
        at = len(slot.before)
        masks = (self._mask_id,) * (length - len(known))
        segments = (
            slot.segments
            and slot.segments[:at] + slot.segments[at : at + 1] * length + slot.segments[at + 1 :]
        )
        return Input(slot.before + known + masks + slot.after, range(at + len(known), at + length), segments)

    def _steps(self, slot: Slot, pieces: Ids) -> Iterator[Step]:
        for known, token in enumerate(pieces):
            ids, positions, segments = self._blank(slot, len(pieces), pieces[:known])
            yield Step(ids, segments, positions[0], token)

    @cached_property
    def _mask_id(self) -> int:
        return int(self.tokens.tokenizer.mask_token_id)


def _segments(text: str) -> str | tuple[str, str]:
    first, separator, second = text.partition(SEPARATOR)
    return (first.strip(), second.strip()) if separator else text
