"""Each query of a run with its answers, and whether they were right."""

from dataclasses import dataclass
from typing import Literal

from lexprobe.protocols import Outcome
from lexprobe.reporting.tables import Table

SHOWN = 10

Verdict = Literal["right", "lower down", "missed", "no answer", "scored"]


@dataclass(frozen=True)
class Judged:
    id: str
    term: str
    gold: list[str]
    answers: list[str]
    hits: list[int]
    """The ranks of the right answers."""
    verdict: Verdict
    tags: list[str]


def judged_replies(outcome: Outcome) -> list[Judged]:
    """The replies, judged as the headline metric judges them."""
    items, result = outcome.items, outcome.result
    judgement = items.judgements.get(result.measures[result.headline].judgement)
    positions = {item: position for position, item in enumerate(items.ids)}
    judged = []
    for reply in outcome.replies:
        position = positions[reply.id]
        hits = sorted(judgement.hits[position]) if judgement else []
        verdict: Verdict
        if isinstance(reply.answer, list):
            answers = [word for word, _ in reply.answer[:SHOWN]]
            verdict = "missed" if not hits else "right" if hits[0] == 1 else "lower down"
        else:
            answers = [] if reply.answer is None else [f"{reply.answer:.3f}"]
            verdict = "scored"
        verdict = verdict if items.answered[position] else "no answer"
        tags = [values[position] for _, values in sorted(items.tags.items())]
        judged.append(Judged(reply.id, reply.term, list(reply.gold), answers, hits, verdict, tags))
    return judged


def answers_table(outcome: Outcome) -> Table:
    header = ["id", "term", "verdict", "first hit", "answers", "gold", *sorted(outcome.items.tags)]
    return Table(
        header,
        [
            [
                j.id,
                j.term,
                j.verdict,
                min(j.hits, default=""),
                "; ".join(j.answers),
                "; ".join(j.gold),
                *j.tags,
            ]
            for j in judged_replies(outcome)
        ],
    )
