"""A language model that reads left to right."""

from collections.abc import Iterator, Sequence

from lexprobe.errors import LexprobeError
from lexprobe.models.batches import Input
from lexprobe.models.language_model import Ids, LanguageModel, Slot, Step, split_prompt
from lexprobe.protocols import SEPARATOR, ends_in_slot


class CausalLM(LanguageModel):
    """Where words follow the slot, a candidate's score includes them: only they tell how well it fits."""

    kind = "causal-lm"

    def _slots(self, prompts: Sequence[str]) -> list[Slot]:
        if not prompts:
            return []
        parts = [split_prompt(prompt.replace(f" {SEPARATOR}", "")) for prompt in prompts]
        befores = self.tokens.encode([before for before, _, _ in parts], add_special_tokens=False)[
            "input_ids"
        ]
        slots = []
        for prompt, ids, (_, after, spaced) in zip(prompts, befores, parts, strict=True):
            before = (*self.tokens.start, *ids)
            if not before:
                raise LexprobeError(f"this causal LM needs a word before the slot of {prompt!r}.")
            slots.append(
                Slot(before, () if ends_in_slot(prompt) else self.tokens.continuation(after), spaced)
            )
        return slots

    def _blank(self, slot: Slot, length: int) -> Input:
        if slot.after:
            raise LexprobeError(
                "a causal LM ranks a large vocabulary only for a prompt that ends in its [MASK]."
            )
        return Input(slot.before, [len(slot.before) - 1])

    def _steps(self, slot: Slot, pieces: Ids) -> Iterator[Step]:
        ids = slot.before + pieces + slot.after
        for position in range(len(slot.before), len(ids)):
            yield Step(ids[:-1], None, position - 1, ids[position])
