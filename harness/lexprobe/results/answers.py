"""Each query of a run with its answers, and whether they were right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lexprobe.protocols import Evaluation, Prediction
from lexprobe.rendering.tables import Cell, Table

SHOWN = 10

Verdict = Literal["right", "lower down", "missed", "no answer", "scored"]


@dataclass(frozen=True)
class Judged:
    id: str
    term: str
    verdict: Verdict
    rank: int | None
    """Of the first hit; for a pair, the distance between its rank and its gold rank."""
    answers: Sequence[str]
    right: frozenset[str]
    """Those of the answers that are gold."""
    gold: Sequence[str]
    tags: Sequence[str]
    """In the order of their names."""


def rank_heading(evaluation: Evaluation) -> str:
    return "first hit" if evaluation.items.judgements else "ranks off"


def judged_predictions(evaluation: Evaluation) -> Iterator[Judged]:
    """A line per item. An evaluation that was stored without its predictions gives ids for terms, and no answers."""
    items, result = evaluation.items, evaluation.result
    judgement = items.judgements.get("gold") or items.judgements.get(
        result.measures[result.headline].judgement
    )
    positions = {item: position for position, item in enumerate(items.ids)}
    tags = [values for _, values in sorted(items.tags.items())]
    for prediction in evaluation.predictions or [Prediction(item, item, (), None, {}) for item in items.ids]:
        position = positions[prediction.id]
        verdict: Verdict
        if judgement:
            rank = min(judgement.hits[position], default=None)
            verdict = "missed" if rank is None else "right" if rank == 1 else "lower down"
            answers = (
                [word for word, _ in prediction.answer[:SHOWN]] if isinstance(prediction.answer, list) else []
            )
            gold = prediction.gold
            # Whether case counts is the task's to say, and it has said so by the hits.
            folded = {word.casefold() for word in gold} if rank else set()
            right = frozenset(word for word in answers[(rank or 1) - 1 :] if word.casefold() in folded)
        else:
            ours, theirs = (
                len(items.ids) + 1 - r[position] for r in (items.predicted_ranks, items.gold_ranks)
            )
            rank, verdict, right = round(abs(ours - theirs)), "scored", frozenset()
            answers = (
                [f"{prediction.answer:.3f} (rank {ours:g})"] if isinstance(prediction.answer, float) else []
            )
            gold = [f"rank {theirs:g}"]
        verdict = verdict if items.answered[position] else "no answer"
        yield Judged(
            prediction.id,
            prediction.term,
            verdict,
            rank,
            answers,
            right,
            gold,
            [own[position] for own in tags],
        )


def answers_table(evaluation: Evaluation) -> Table:
    header = [
        "id",
        "term",
        "verdict",
        rank_heading(evaluation),
        "answers",
        "gold",
        *sorted(evaluation.items.tags),
    ]
    rows: list[list[Cell]] = [
        [
            j.id,
            j.term,
            j.verdict,
            "" if j.rank is None else j.rank,
            "; ".join(j.answers),
            "; ".join(j.gold),
            *j.tags,
        ]
        for j in judged_predictions(evaluation)
    ]
    return Table(header, rows)
