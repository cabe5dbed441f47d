"""A language model that reads left to right."""

from collections.abc import Hashable, Iterator, Sequence

from lexprobe.errors import LexprobeError
from lexprobe.models.transformer.batches import Input
from lexprobe.models.transformer.language_model import LanguageModel, Slot, split_context, split_prompt
from lexprobe.models.transformer.tokens import Context, Filling, Ids
from lexprobe.protocols import SEPARATOR, Ranking, best_first, ends_in_slot


class CausalLM(LanguageModel):
    """A word's score includes all that follows the slot, or else a full stop.

    Only that text tells how well the word fits, and that it has ended: tree would always beat tree frog.
    """

    kind = "causal-lm"

    def _open_slots(self, prompts: Sequence[str]) -> list[Slot]:
        slots = []
        for prompt in map(_joined, prompts):
            (before, _), (_, context, _) = split_prompt(prompt), split_context(prompt)
            if not ends_in_slot(prompt):
                raise LexprobeError(
                    "a causal LM ranks an open vocabulary only for a prompt that ends in its [MASK]."
                )
            slots.append(Slot(self._beginning(before.rstrip(), prompt), (), context))
        return slots

    def _word_slots(self, prompts: Sequence[str]) -> list[Slot]:
        slots = []
        for prompt in map(_joined, prompts):
            before, context, after = split_context(prompt)
            if ends_in_slot(prompt):
                context, after = Context(context.left, (context.right + after).rstrip() or "."), ""
            slots.append(Slot(self._beginning(before, prompt), self.tokens.continuation(after), context))
        return slots

    def _blank(self, slot: Slot, length: int) -> Input:
        return Input(slot.before, [len(slot.before) - 1])

    def _next_token(self, slot: Slot, filling: Filling, known: int) -> Input:
        ids = slot.before + filling.left + filling.answer[:known]
        return Input(ids, [len(ids) - 1])

    def _steps(self, slot: Slot, filling: Filling) -> Iterator[tuple[Input, int]]:
        given = slot.before + filling.left
        ids = given + filling.answer + filling.right + slot.after
        for position in range(len(given), len(ids)):
            yield Input(ids[:-1], [position - 1]), ids[position]

    @staticmethod
    def _path(filling: Filling) -> tuple[Hashable, Filling]:
        return filling.left, Filling(filling.left, filling.answer + filling.right, ())

    def _search(self, slots: Sequence[Slot], words: tuple[str, ...], top_k: int) -> list[Ranking]:
        """Words after the slot cost more than most answers do, so there a search could drop nothing."""
        if not any(slot.after for slot in slots):
            return super()._search(slots, words, top_k)
        all_scores = self._score_all(slots, [words] * len(slots))
        return [best_first(zip(words, scores.tolist(), strict=True), top_k) for scores in all_scores]

    def _beginning(self, text: str, prompt: str) -> Ids:
        ids = (*self.tokens.start, *self.tokens.encode([text], add_special_tokens=False)["input_ids"][0])
        if not ids:
            raise LexprobeError(f"this causal LM needs a word and a space before the slot of {prompt!r}.")
        return ids


def _joined(prompt: str) -> str:
    return prompt.replace(f" {SEPARATOR}", "")
