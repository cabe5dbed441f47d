"""Which results of a run are set against which of the base, with their items in one order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lexprobe.comparison.runs import Run, StoredResult
from lexprobe.errors import LexprobeError
from lexprobe.protocols import Evaluation
from lexprobe.records import Items, Judgement, Result

T = TypeVar("T")


@dataclass(frozen=True)
class PairedResults:
    """A result of the base, and one system's results on the same items: one, or one per seed."""

    system: str
    base: Evaluation
    runs: Mapping[str, Evaluation]

    @property
    def first(self) -> Evaluation:
        return next(iter(self.runs.values()))


def paired_results(base: Run, systems: Mapping[str, Sequence[Run]]) -> Iterator[PairedResults]:
    """One at a time, so that few items are in memory."""
    for stored in base.stored:
        counterparts: dict[str, dict[str, StoredResult]] = defaultdict(dict)
        for system, runs in systems.items():
            for run in runs:
                if found := counterpart(base, stored.result, run):
                    counterparts[system][run.name] = found
        if not counterparts:
            continue
        before = stored.load()
        for system, seeds in counterparts.items():
            after = {
                name: _aligned(seed.load(), before, f"{base.name} and {name}") for name, seed in seeds.items()
            }
            yield PairedResults(system, before, after)


def counterpart(base: Run, result: Result, run: Run) -> StoredResult | None:
    """The result of `run` on the same items by the same method, or by any if both name their method."""
    for stored in run.stored:
        other = stored.result
        same_items = (other.task, other.split, other.limit) == (result.task, result.split, result.limit)
        if same_items and (other.method == result.method or (base.method and run.method)):
            return stored
    return None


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
