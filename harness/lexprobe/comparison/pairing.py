"""Which results of a run are set against which of the base, with their items in one order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lexprobe.comparison.runs import Run, StoredResult
from lexprobe.errors import LexprobeError
from lexprobe.methods.defaults import ranking_method
from lexprobe.protocols import Evaluation, TaskKind
from lexprobe.records import Items, Judgement, Result
from lexprobe.scoring.catalog import all_tasks
from lexprobe.scoring.task import TaskSpec

T = TypeVar("T")


@dataclass(frozen=True)
class PairedResults:
    """A result of the base, and one system's results on the same items: one, or one per seed."""

    system: str
    base: Evaluation
    runs: Mapping[str, Evaluation]
    main: bool = True
    """Whether the verdict rests on it."""

    @property
    def first(self) -> Evaluation:
        return next(iter(self.runs.values()))


def paired_results(base: Run, systems: Mapping[str, Sequence[Run]]) -> Iterator[PairedResults]:
    """One at a time, so that few items are in memory."""
    for stored in base.stored:
        counterparts: dict[str, dict[str, StoredResult]] = defaultdict(dict)
        main = set()
        for system, runs in systems.items():
            for run in runs:
                if found := counterpart(base, stored.result, run):
                    counterparts[system][run.name] = found
                    if _is_main(base, stored.result, run):
                        main.add(system)
        if not counterparts:
            continue
        before = stored.load()
        for system, seeds in counterparts.items():
            after = {
                name: _aligned(seed.load(), before, f"{base.name} and {name}") for name, seed in seeds.items()
            }
            yield PairedResults(system, before, after, main=system in main)


def counterpart(base: Run, result: Result, run: Run) -> StoredResult | None:
    """The result of `run` on the same items that is set against this one of `base`.

    Ranking method meets ranking method, whatever the kinds of model, and any other method meets itself.
    Runs that name their method meet in any case, as do models of two kinds that have one result each.
    """
    ours, theirs = _on_same_items(base, result), _on_same_items(run, result)
    our_ranking, their_ranking = _by_ranking_method(ours), _by_ranking_method(theirs)
    if our_ranking and their_ranking and our_ranking.result is result:
        return their_ranking
    if same := next((stored for stored in theirs if stored.result.method == result.method), None):
        return same
    first, second = our_ranking or _sole(ours), their_ranking or _sole(theirs)
    if not (first and second and first.result is result):
        return None
    kinds_differ = result.provenance.model_kind != second.result.provenance.model_kind
    share_a_method = {s.result.method for s in ours} & {s.result.method for s in theirs}
    return second if (base.method and run.method) or (kinds_differ and not share_a_method) else None


def _is_main(base: Run, result: Result, run: Run) -> bool:
    """Where both have the ranking method, it alone gives the verdict, unless methods were chosen."""
    ours, theirs = (_by_ranking_method(_on_same_items(side, result)) for side in (base, run))
    return base.methods_chosen or not (ours and theirs) or ours.result is result


def _on_same_items(run: Run, result: Result) -> list[StoredResult]:
    items = result.task, result.split, result.limit
    return [s for s in run.stored if (s.result.task, s.result.split, s.result.limit) == items]


def _sole(results: Sequence[StoredResult]) -> StoredResult | None:
    return results[0] if len(results) == 1 else None


def _by_ranking_method(results: Sequence[StoredResult]) -> StoredResult | None:
    for stored in results:
        result = stored.result
        if result.method == ranking_method(_spec(result), result.provenance.model_kind):
            return stored
    return None


def _spec(result: Result) -> TaskSpec:
    """A user's table is not installed, so its spec is made up from what a result tells."""
    task = all_tasks().get(result.task)
    if task and task.data_hash == result.provenance.data_hash:
        return task.spec
    kind: TaskKind = "hypernyms" if result.analysis else "neighbours"  # Only hypernyms are analysed.
    return TaskSpec(name="table", kind=kind, headline=result.headline, measures=result.measures)


def _aligned(evaluation: Evaluation, base: Evaluation, names: str) -> Evaluation:
    """With its items in the base's order."""
    items = evaluation.items
    if items.ids != base.items.ids and sorted(items.ids) == sorted(base.items.ids):
        items = _reordered(items, base.items.ids)
    if (items.ids, items.units) != (base.items.ids, base.items.units):
        raise LexprobeError(
            f"{names} were scored on different items of {base.result.task}. Score both again."
        )
    return replace(evaluation, items=items)


def _reordered(items: Items, ids: list[str]) -> Items:
    positions = {item: position for position, item in enumerate(items.ids)}

    def in_order(column: Sequence[T]) -> list[T]:
        return [column[positions[item]] for item in ids] if column else []

    return Items(
        ids=ids,
        answered=in_order(items.answered),
        units=items.units and in_order(items.units),
        tags={tag: in_order(values) for tag, values in items.tags.items()},
        judgements={
            name: Judgement(hits=in_order(judgement.hits), gold=in_order(judgement.gold))
            for name, judgement in items.judgements.items()
        },
        predicted_ranks=in_order(items.predicted_ranks),
        gold_ranks=in_order(items.gold_ranks),
    )
