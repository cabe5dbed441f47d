"""One system against the base on one task, item by item."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Literal

from pydantic import Field

from lexprobe.comparison.moves import RankChange, furthest_moves
from lexprobe.comparison.pairing import PairedResults
from lexprobe.comparison.terms import is_numbered, terms_of
from lexprobe.records import Record, Result, Track
from lexprobe.rendering.numbers import MOST_PARTS, in_order
from lexprobe.results.informative import informative_metrics
from lexprobe.stats.intervals import Interval, paired_interval
from lexprobe.stats.scores import ItemArrays, ItemScores
from lexprobe.stats.significance import SIGNIFICANT, p_value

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

    @property
    def outcome(self) -> Literal["better", "worse", "unclear", "untested"]:
        if self.significant:
            return "better" if (self.difference or 0.0) > 0 else "worse"
        return "untested" if self.p_holm is None else "unclear"


class PartChange(Change):
    items: int


class Display(Record):
    """What the verdict and the tables need beyond the figures."""

    main: bool = True
    """It is one of the verdict's scores: by the ranking methods, where the runs have those."""
    results: tuple[Result, Result] | None = None
    """The base's, and the first run's."""
    uninformative: frozenset[str] = frozenset()
    trained: str = ""
    """The model whose training pairs the tag `training` is about."""
    rose_as_far: int = 0
    """How many unlisted queries moved as far as the last listed one."""
    fell_as_far: int = 0
    named_by_id: bool = False


class Contrast(Record):
    """One system against the base, on one task."""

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
    display: Display = Field(default_factory=Display, exclude=True)

    @property
    def label(self) -> str:
        return f"{self.other} ({len(self.runs)} seeds)" if len(self.runs) > 1 else self.runs[0]

    @property
    def verdict(self) -> MetricChange:
        """The change in the headline metric."""
        return self.metrics[self.headline]

    @property
    def unseen(self) -> PartChange | None:
        """The same change on the words that were in no training pair, where those are known."""
        return self.parts.get("training", {}).get("unseen")

    @property
    def methods(self) -> str:
        return self.method if self.method == self.base_method else f"{self.base_method} → {self.method}"


def contrast_of(pair: PairedResults, *, published: bool) -> Contrast:
    """Below, each list of scores has the base's first, and then each run's."""
    result = pair.first.result
    tags = pair.base.items.tags | pair.first.items.tags  # Only a tuned run knows what it was trained on.
    evaluations = (pair.base, *pair.runs.values())
    arrays = [ItemArrays(evaluation.items.model_copy(update={"tags": tags})) for evaluation in evaluations]
    names = dict.fromkeys([result.headline, *result.measures])
    metrics = {name: [items.scores(result.measures[name]) for items in arrays] for name in names}
    headline = metrics[result.headline]
    terms = {} if published else terms_of(pair.base, pair.first)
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

    rose, rose_as_far = furthest_moves(headline, terms, rising=True, published=published)
    fell, fell_as_far = furthest_moves(headline, terms, rising=False, published=published)
    informative = {name for run in evaluations for name in informative_metrics(run.result, run.items)}
    display = Display(
        main=pair.main,
        results=(pair.base.result, result),
        uninformative=frozenset(names.keys() - informative),
        trained=pair.system if "training" in pair.first.items.tags else pair.base.result.submission,
        rose_as_far=rose_as_far,
        fell_as_far=fell_as_far,
        named_by_id=not terms and is_numbered(pair.base),
    )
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
        display=display,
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
