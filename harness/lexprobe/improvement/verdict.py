"""Whether an improved model is better: first on the words that it never saw, and at what cost."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lexprobe.comparison.comparing import Comparison
from lexprobe.comparison.contrasts import PartChange
from lexprobe.comparison.tables import change_cells, score_name
from lexprobe.comparison.verdict import outcome_text
from lexprobe.records import Cost
from lexprobe.rendering.numbers import UNDEFINED, signed
from lexprobe.rendering.prose import Finding, findings_text, listed
from lexprobe.rendering.tables import Cell, Table, as_text

_OUTCOMES = {"better": "Better on {}.", "worse": "Worse on {}.", "unclear": "No clear change on {}."}


@dataclass(frozen=True)
class Improvement:
    """Print it for the verdict."""

    folder: Path
    comparison: Comparison
    cost: Cost

    def __str__(self) -> str:
        contrasts = self.comparison.contrasts
        findings = [
            Finding("On unseen words", self._on_unseen_words()),
            Finding("Cost", str(self.cost)),
            Finding("On all words", outcome_text(self.comparison.base, contrasts[0].label, contrasts)),
        ]
        return "\n\n".join(
            [findings_text(findings), as_text(self._table()), f"The model is in {self.folder}."]
        )

    def _on_unseen_words(self) -> str:
        changes, memorised = defaultdict(list), []
        for contrast in self.comparison.contrasts:
            if unseen := contrast.unseen:
                changes[_outcome(unseen)].append(f"{contrast.task} ({signed(unseen.difference)})")
            else:
                memorised.append(contrast.task)
        sentences = [text.format(listed(changes[key], 8)) for key, text in _OUTCOMES.items() if changes[key]]
        if memorised:
            sentences.insert(0, f"All the test words of {listed(memorised)} were in training.")
        return " ".join(sentences)

    def _table(self) -> Table:
        rows: list[list[Cell]] = []
        for contrast in self.comparison.contrasts:
            unseen = contrast.unseen
            figures = [f"{unseen.items:,}", *change_cells(unseen)] if unseen else ["0", *[UNDEFINED] * 4]
            rows.append(
                [score_name(contrast, contrast.headline), *figures, signed(contrast.verdict.difference)]
            )
        return Table(
            ["Score", "Unseen words", "Before", "After", "Change", "95% interval", "Change on all"], rows
        )


def _outcome(change: PartChange) -> str:
    low, high = change.interval or (0, 0)
    if low > 0:
        return "better"
    return "worse" if high < 0 else "unclear"
