"""A language model that reads left to right."""

from collections.abc import Iterator, Sequence

from lexprobe.errors import LexprobeError
from lexprobe.models.transformer.batches import Input
from lexprobe.models.transformer.language_model import LanguageModel, Slot, split_context, split_prompt
from lexprobe.models.transformer.tokens import Context, WordTokens
from lexprobe.protocols import SEPARATOR, Ranking, best_first, ends_in_slot


class CausalLM(LanguageModel):
    """A word's score includes all that follows the slot, or else a full stop.

    Only that text tells how well the word fits, and that it has ended: tree would always beat tree frog.
    """

    kind = "causal-lm"

    def _slots(self, prompts: Sequence[str], *, given_words: bool) -> list[Slot]:
        return [self._slot(prompt.replace(f" {SEPARATOR}", ""), given_words) for prompt in prompts]

    def _slot(self, prompt: str, given_words: bool) -> Slot:
        before, context, after = split_context(prompt)
        if not given_words:
            if not ends_in_slot(prompt):
                raise LexprobeError(
                    "a causal LM ranks an open vocabulary only for a prompt that ends in its [MASK]."
                )
            before, after = split_prompt(prompt)[0].rstrip(), ""
        elif ends_in_slot(prompt):
            context, after = Context(context.left, (context.right + after).rstrip() or "."), ""
        ids = (*self.tokens.start, *self.tokens.encode([before], add_special_tokens=False)["input_ids"][0])
        if not ids:
            raise LexprobeError(f"this causal LM needs a word and a space before the slot of {prompt!r}.")
        return Slot(ids, self.tokens.continuation(after) if after else (), context)

    def _blank(self, slot: Slot, length: int) -> Input:
        return Input(slot.before, [len(slot.before) - 1])

    def _next_token(self, slot: Slot, tokens: WordTokens, known: int) -> Input:
        ids = slot.before + tokens.left + tokens.answer[:known]
        return Input(ids, [len(ids) - 1])

    def _steps(self, slot: Slot, tokens: WordTokens) -> Iterator[tuple[Input, int]]:
        """One pass gives them all, and the text after the slot too."""
        given = slot.before + tokens.left
        ids = given + tokens.answer + slot.after
        for position in range(len(given), len(ids)):
            yield Input(ids[:-1], [position - 1]), ids[position]

    def _search(self, slots: Sequence[Slot], words: tuple[str, ...], top_k: int) -> list[Ranking]:
        """Text after the slot lowers a score more than most answers do, so a search would prune nothing."""
        if not any(slot.after for slot in slots):
            return super()._search(slots, words, top_k)
        all_scores = self._score_all(slots, [words] * len(slots))
        return [best_first(zip(words, scores.tolist(), strict=True), top_k) for scores in all_scores]
