"""One task's runs against their base, item by item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

import numpy as np

from lexprobe.comparison.terms import terms_of
from lexprobe.protocols import Evaluation
from lexprobe.records import Items, Measure, Record, Result, Track
from lexprobe.rendering.numbers import MOST_PARTS, in_order
from lexprobe.stats.intervals import Interval, ItemScores
from lexprobe.stats.metrics import Scores
from lexprobe.stats.significance import SIGNIFICANT, Paired, gain, p_value
from lexprobe.stats.summary import members

MOVERS = 10
RELATION = "relation"
TRAINING = ("training", "training pair")
"""Tags that are shown even if all items share a value: that none was seen is worth knowing."""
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

    @property
    def significant(self) -> bool:
        return self.p_holm is not None and self.p_holm < SIGNIFICANT


class PartChange(Change):
    items: int


class Mover(Record):
    """A query with the rank of its first hit, or a pair with the distance between its two ranks."""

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
    headline: str
    metrics: dict[str, MetricChange]
    parts: dict[str, dict[str, PartChange]]
    """The headline metric by relation type, and by each tag."""
    layers: dict[int, Change]
    """The headline metric at each layer, on the development split."""
    gold_in_training: float | None
    rose: list[Mover]
    fell: list[Mover]

    @property
    def label(self) -> str:
        return f"{self.other} ({len(self.runs)} seeds)" if len(self.runs) > 1 else self.runs[0]


@dataclass(frozen=True)
class Match:
    """A system's runs and their base, with the same items in the same order."""

    other: str
    base: Evaluation
    runs: Mapping[str, Evaluation]

    @property
    def first(self) -> Evaluation:
        return next(iter(self.runs.values()))

    def columns(self, measure: Measure) -> list[ItemScores]:
        """The base's, then the runs'. They share their tags, since only a tuned run knows its training."""
        tags = self.base.items.tags | self.first.items.tags
        evaluations = (self.base, *self.runs.values())
        return [
            ItemScores.of(evaluation.items.model_copy(update={"tags": tags}), measure)
            for evaluation in evaluations
        ]


def contrasts(matches: Sequence[Match], *, words: bool) -> list[Contrast]:
    """All of `matches` have the same items, so that one set of resamples serves them all."""
    metrics = [_metric_columns(match) for match in matches]
    parts = [
        _part_columns(match, own[match.first.result.headline])
        for match, own in zip(matches, metrics, strict=True)
    ]
    groups = [*metrics, *(tag for own in parts for tag in own.values())]
    paired = Paired(column for own in groups for columns in own.values() for column in columns)

    def metric_change(base: ItemScores, *runs: ItemScores) -> MetricChange:
        return MetricChange(**_paired_change(paired, base, runs), p=p_value(base, runs))

    def part_change(base: ItemScores, *runs: ItemScores) -> PartChange:
        return PartChange(**_paired_change(paired, base, runs), items=int(base.chosen.sum()))

    return [
        Contrast(
            **_identity(match),
            **_movers(
                match, own[match.first.result.headline], terms_of(match.base, match.first) if words else {}
            ),
            metrics={name: metric_change(*columns) for name, columns in own.items()},
            parts={tag: {v: part_change(*c) for v, c in values.items()} for tag, values in tags.items()},
            layers=_layers(match.base.result, [run.result for run in match.runs.values()]),
        )
        for match, own, tags in zip(matches, metrics, parts, strict=True)
    ]


def relation_measures(evaluation: Evaluation) -> dict[str, Measure]:
    """The headline measure under each judgement that no metric uses, such as a neighbour's relation type."""
    measures = evaluation.result.measures
    unused = sorted(evaluation.items.judgements.keys() - {measure.judgement for measure in measures.values()})
    return {
        name: measures[evaluation.result.headline].model_copy(update={"judgement": name}) for name in unused
    }


def _identity(match: Match) -> dict[str, Any]:
    fields = {"task", "method", "split", "limit", "track", "items", "headline", "gold_in_training"}
    return {
        "other": match.other,
        "runs": list(match.runs),
        "base_method": match.base.result.method,
        **match.first.result.model_dump(include=fields),
    }


def _metric_columns(match: Match) -> dict[str, list[ItemScores]]:
    result = match.first.result
    names = dict.fromkeys([result.headline, *result.measures])
    return {name: match.columns(result.measures[name]) for name in names}


def _part_columns(match: Match, headline: Sequence[ItemScores]) -> dict[str, dict[str, list[ItemScores]]]:
    relations = {name: match.columns(measure) for name, measure in relation_measures(match.first).items()}
    parts = {RELATION: relations} if relations else {}
    for tag, values in sorted(headline[0].items.tags.items()):
        groups = members(values)
        if tag not in headline[0].measure.where and (1 < len(groups) <= MOST_PARTS or tag in TRAINING):
            parts[tag] = {value: [c.among(groups[value]) for c in headline] for value in in_order(groups)}
    return parts


def _change(base: float | None, runs: Sequence[float | None]) -> dict[str, Any]:
    defined = [score for score in runs if score is not None]
    score = fmean(defined) if len(defined) == len(runs) else None
    return {
        "base": base,
        "score": score,
        "spread": stdev(defined) if score is not None and len(runs) > 1 else None,
        "difference": None if score is None or base is None else score - base,
    }


def _paired_change(paired: Paired, base: ItemScores, runs: Sequence[ItemScores]) -> dict[str, Any]:
    return _change(base.value, [run.value for run in runs]) | {"interval": paired.interval(base, runs)}


def _layers(base: Result, runs: Sequence[Result]) -> dict[int, Change]:
    """Only on the task whose development split chose the layer: the layers' scores are that task's."""

    def score(result: Result, layer: int) -> float | None:
        return result.layers.get(layer, {}).get(base.headline)

    layers = sorted({layer for result in (base, *runs) for layer in result.layers})
    return {
        layer: Change(**_change(score(base, layer), [score(run, layer) for run in runs]))
        for layer in layers
        if base.task == LAYER_TASK
    }


def _movers(match: Match, headline: Sequence[ItemScores], terms: Mapping[str, str]) -> dict[str, list[Mover]]:
    measure, ids = headline[0].measure, match.base.items.ids
    items = [column.items for column in headline]
    if measure.formula == "spearman":
        keys = [_gain([-_rank_errors(own) for own in items])]
    else:
        # Many queries go from 0 to 1 on P@1; the rest of the ranking orders them.
        whole = Measure(formula="average-precision", judgement=measure.judgement)
        keys = [_gain([c.scores for c in columns]) for columns in (match.columns(whole), headline)]
    moves = keys[-1] * headline[0].chosen

    def furthest(sign: int) -> list[Mover]:
        order = np.lexsort([np.array(ids), *(-sign * key for key in keys)])
        moved = order[sign * moves[order] > 1e-12][:MOVERS]
        before, *after = (_standing(own, measure, moved.tolist()) for own in items)
        return [
            Mover(
                id=ids[p], term=terms.get(ids[p], ids[p]), before=before[n], after=[run[n] for run in after]
            )
            for n, p in enumerate(moved)
        ]

    return {"rose": furthest(1), "fell": furthest(-1)}


def _gain(scores: Sequence[Scores]) -> Scores:
    return gain(scores[0], scores[1:])


def _rank_errors(items: Items) -> Scores:
    errors: Scores = np.abs(np.subtract(items.predicted_ranks, items.gold_ranks))
    return errors


def _standing(items: Items, measure: Measure, positions: Sequence[int]) -> list[int | None]:
    if measure.formula == "spearman":
        return [round(error) for error in _rank_errors(items)[list(positions)]]
    return [min(items.judgements[measure.judgement].hits[p], default=None) for p in positions]
