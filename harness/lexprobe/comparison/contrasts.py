"""One system against the base on one task, item by item."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev

import numpy as np
from pydantic import Field

from lexprobe.comparison.pairing import PairedResults
from lexprobe.comparison.terms import terms_of
from lexprobe.records import Measure, Record, Result, Track
from lexprobe.rendering.numbers import MOST_PARTS, in_order
from lexprobe.stats.intervals import Interval, paired_interval
from lexprobe.stats.metrics import Scores
from lexprobe.stats.scores import ItemArrays, ItemScores, mean_change
from lexprobe.stats.significance import SIGNIFICANT, p_value

LISTED_CHANGES = 10
TRAINING_TAGS = ("training", "training pair")
"""Shown even if all items share a value: that none was seen in training is worth knowing."""
LAYER_TASK = "wordnet-neighbours"


class Change(Record):
    base: float | None
    score: float | None
    """The mean over seeds, where there are several."""
    spread: float | None
    """The standard deviation over seeds."""
    difference: float | None
    interval: Interval | None = None


class MetricChange(Change):
    p: float | None
    p_holm: float | None = None
    """None also where there are too few units for a test."""
    units: int = Field(default=0, exclude=True)

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < SIGNIFICANT


class PartChange(Change):
    items: int


class RankChange(Record):
    """A query with the rank of its first hit, or a rated pair with the distance between its two ranks."""

    id: str
    term: str
    before: int | None
    after: list[int | None]
    """One per run."""


class Contrast(Record):
    """One system against the base, on one task by one method."""

    other: str
    runs: list[str]
    task: str
    method: str
    base_method: str
    split: str
    limit: int | None
    track: Track
    items: int
    grouped: bool = Field(default=False, exclude=True)
    headline: str
    metrics: dict[str, MetricChange]
    parts: dict[str, dict[str, PartChange]]
    """The headline metric by relation type, and by each tag."""
    layers: dict[int, Change]
    """The headline metric at each layer, on the development split."""
    gold_in_training: float | None
    rose: list[RankChange]
    fell: list[RankChange]

    @property
    def label(self) -> str:
        return f"{self.other} ({len(self.runs)} seeds)" if len(self.runs) > 1 else self.runs[0]

    @property
    def verdict(self) -> MetricChange:
        """The change in the headline metric."""
        return self.metrics[self.headline]


def contrast_of(pair: PairedResults, *, words: bool) -> Contrast:
    """Below, each list of scores has the base's first, and then each run's."""
    result = pair.first.result
    tags = pair.base.items.tags | pair.first.items.tags  # Only a tuned run knows what it was trained on.
    evaluations = (pair.base, *pair.runs.values())
    arrays = [ItemArrays(evaluation.items.model_copy(update={"tags": tags})) for evaluation in evaluations]
    names = dict.fromkeys([result.headline, *result.measures])
    metrics = {name: [items.scores(result.measures[name]) for items in arrays] for name in names}
    headline = metrics[result.headline]
    terms = terms_of(pair.base, pair.first) if words else {}
    against_itself = all(run == pair.base for run in pair.runs.values())

    def paired_change(base: ItemScores, *runs: ItemScores) -> Change:
        interval = paired_interval(base, runs)
        if interval and against_itself:
            interval = (0.0, 0.0)
        return _change(base.value, [run.value for run in runs], interval)

    def metric_change(base: ItemScores, *runs: ItemScores) -> MetricChange:
        return MetricChange(**dict(paired_change(base, *runs)), p=p_value(base, runs), units=base.unit_count)

    def part_change(base: ItemScores, *runs: ItemScores) -> PartChange:
        return PartChange(**dict(paired_change(base, *runs)), items=int(base.counted.sum()))

    rose, fell = _rank_changes(headline, terms)
    return Contrast(
        **result.model_dump(include={"task", "method", "split", "limit", "track", "items", "headline"}),
        other=pair.system,
        runs=list(pair.runs),
        base_method=pair.base.result.method,
        grouped=bool(pair.base.items.units),
        metrics={name: metric_change(*scores) for name, scores in metrics.items()},
        parts={
            tag: {value: part_change(*scores) for value, scores in parts.items()}
            for tag, parts in _parts(result, headline).items()
        },
        layers=_layer_changes(pair.base.result, [run.result for run in pair.runs.values()]),
        gold_in_training=result.gold_in_training,
        rose=rose,
        fell=fell,
    )


def _change(base: float | None, runs: Sequence[float | None], interval: Interval | None = None) -> Change:
    defined = [score for score in runs if score is not None]
    score = fmean(defined) if len(defined) == len(runs) else None
    return Change(
        base=base,
        score=score,
        spread=stdev(defined) if score is not None and len(runs) > 1 else None,
        difference=None if score is None or base is None else score - base,
        interval=interval,
    )


def _parts(result: Result, headline: Sequence[ItemScores]) -> dict[str, dict[str, list[ItemScores]]]:
    """The headline scores by tag and value. A judgement that no metric uses is a type of relation."""
    measure, arrays = headline[0].measure, headline[0].arrays
    parts: dict[str, dict[str, list[ItemScores]]] = {}
    for relation in sorted(arrays.items.judgements.keys() - {m.judgement for m in result.measures.values()}):
        narrower = measure.model_copy(update={"judgement": relation})
        parts.setdefault("relation", {})[relation] = [scores.arrays.scores(narrower) for scores in headline]
    for tag, labels in arrays.tags.items():
        if tag not in measure.where and (1 < len(labels.names) <= MOST_PARTS or tag in TRAINING_TAGS):
            members = labels.parts
            parts[tag] = {
                value: [scores.among(members[value]) for scores in headline] for value in in_order(members)
            }
    return parts


def _layer_changes(base: Result, runs: Sequence[Result]) -> dict[int, Change]:
    """Only on the task that the layers were scored on, and only if among the same candidates."""
    samples = {result.layer_words for result in (base, *runs) if result.layers}
    if base.task != LAYER_TASK or len(samples) > 1:
        return {}

    def score(result: Result, layer: int) -> float | None:
        return result.layers.get(layer, {}).get(base.headline)

    layers = sorted({layer for result in (base, *runs) for layer in result.layers})
    return {layer: _change(score(base, layer), [score(run, layer) for run in runs]) for layer in layers}


def _rank_changes(
    headline: Sequence[ItemScores], terms: Mapping[str, str]
) -> tuple[list[RankChange], list[RankChange]]:
    """The queries that rose most, and those that fell most."""
    base = headline[0]
    if base.is_correlation:
        gains = tie_breaks = _gains([-_rank_errors(scores) for scores in headline])
    else:
        gains = _gains([scores.scores for scores in headline])
        # Many queries go from 0 to 1 on P@1; the rest of the ranking orders them.
        whole_ranking = Measure(formula="average-precision", judgement=base.measure.judgement)
        tie_breaks = _gains([scores.arrays.scores(whole_ranking).scores for scores in headline])

    def furthest(sign: int) -> list[RankChange]:
        moved = np.flatnonzero((sign * gains > 1e-12) & base.counted)
        order = np.lexsort([base.arrays.ids.index[moved], -sign * tie_breaks[moved], -sign * gains[moved]])
        changes = []
        for position in moved[order[:LISTED_CHANGES]]:
            item = base.arrays.items.ids[position]
            before, *after = (_rank(scores, position) for scores in headline)
            changes.append(RankChange(id=item, term=terms.get(item, item), before=before, after=after))
        return changes

    return furthest(1), furthest(-1)


def _gains(scores: Sequence[Scores]) -> Scores:
    return mean_change(scores[0], scores[1:])


def _rank_errors(scores: ItemScores) -> Scores:
    errors: Scores = np.abs(np.subtract(*scores.arrays.ranks))
    return errors


def _rank(scores: ItemScores, position: int) -> int | None:
    if scores.is_correlation:
        return round(float(_rank_errors(scores)[position]))
    return min(scores.arrays.items.judgements[scores.measure.judgement].hits[position], default=None)
