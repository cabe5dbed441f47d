"""Which of a result's metrics say something. Tables leave the others out; JSON and CSV keep them."""

from lexprobe.records import Items, Measure, Result


def informative_metrics(result: Result, items: Items) -> list[str]:
    """The headline, and then the others in their order."""
    kept = [result.headline]
    for name, measure in result.measures.items():
        score = result.metrics.get(name)
        if name == result.headline or score is None:
            continue
        judgement = items.judgements.get(measure.judgement)
        one_answer = judgement is not None and max(judgement.gold, default=1) <= 1
        if one_answer and measure.formula == "precision" and measure.depth > 1:
            continue
        twins = [
            other
            for other in kept
            if _formula(result.measures[other], one_answer) == _formula(measure, one_answer)
        ]
        if not any(result.metrics[twin] == score for twin in twins):
            kept.append(name)
    return kept


def _formula(measure: Measure, one_answer: bool) -> tuple[object, ...]:
    """What it computes, by any judgement. With one right answer, MAP is MRR and R-precision is P@1."""
    if one_answer and measure.formula == "average-precision":
        return "reciprocal-rank", measure.depth, measure.where
    if one_answer and measure.formula == "r-precision":
        return "precision", 1, measure.where
    return measure.formula, measure.depth, measure.where
